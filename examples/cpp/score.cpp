// Prints the anomaly score of each row of numbers on standard input, by a Detector that was saved
// from C++, from Python or by `askance fit`.
//
//   echo 1410 5.4 | score pump.askance
#include <askance/detector.h>

#include <iostream>

int main(int count, char** arguments) try {
  if (count != 2) throw askance::InputError("usage: score MODEL < ROWS");
  const auto detector = askance::load(arguments[1]).as<askance::Detector>();
  const askance::Index columns = std::ssize(detector.columns());

  std::vector<double> cells;
  for (double cell = 0; std::cin >> cell;) cells.push_back(cell);
  if (!std::cin.eof() || std::ssize(cells) % columns != 0) {
    throw askance::InputError("each row must be " + std::to_string(columns) + " numbers");
  }
  const auto rows = askance::Table::from_rows(cells.data(), std::ssize(cells) / columns, columns);
  std::cout.precision(17);
  for (const double score : detector.anomaly_score(rows)) std::cout << score << '\n';
} catch (const askance::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
