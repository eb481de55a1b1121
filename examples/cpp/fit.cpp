// Learns how a pump normally runs, judges two new readings, and saves the model.
//
//   fit pump.askance
#include <askance/detector.h>

#include <iostream>
#include <random>

askance::Table normal_readings(askance::Index count) {
  std::mt19937 engine(1);
  std::normal_distribution<double> normal;
  std::vector<double> speed;
  std::vector<double> pressure;
  for (askance::Index i = 0; i < count; ++i) {
    speed.push_back(1500 + 100 * normal(engine));
    pressure.push_back(speed.back() / 300 + 0.05 * normal(engine));
  }
  return askance::Table(count).add("speed", speed).add("pressure", pressure);
}

int main(int count, char** arguments) try {
  if (count != 2) throw askance::InputError("usage: fit MODEL");
  const askance::Detector detector = askance::Detector::fit(normal_readings(2000)).detector;

  // Each value of the second reading is usual, but not with the other.
  askance::Table readings(2);
  readings.add("speed", {1560.0, 1410.0}).add("pressure", {5.2, 5.4});
  for (const double score : detector.anomaly_score(readings)) {
    std::cout << (score > detector.threshold() ? "strange\n" : "normal\n");
  }
  detector.save(arguments[1]);
} catch (const askance::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
