// The C++ column of features.py, which passes a folder with models and a table of raw doubles:
//   askance_features_bench FOLDER ROWS COLUMNS CATEGORIES FEATURE...
// The last column is the target. The first CATEGORIES columns hold codes from 0 to 9.
#include <cmath>
#include <cstdio>
#include <fstream>
#include <map>

#include "askance/askance.h"
#include "timing.h"

namespace askance::bench {
namespace {

struct Data {
  Data(const std::filesystem::path& path, Index rows, Index columns, Index categories)
      : table(rows) {
    std::ifstream file(path, std::ios::binary);
    file.exceptions(std::ios::failbit);
    for (Index c = 0; c <= columns; ++c) {
      target.resize(rows);
      file.read(reinterpret_cast<char*>(target.data()), rows * Index{sizeof(double)});
      const std::string name = "x" + std::to_string(c);
      if (c < categories) {
        std::vector<std::string> levels;
        levels.reserve(rows);
        for (const double code : target)
          levels.push_back(std::isnan(code) ? "" : "level" + std::to_string(std::lround(code)));
        table.add(name, levels);
      } else if (c < columns) {
        table.add(name, target);
      }
    }
  }

  Table table;
  std::vector<double> target;
};

void run(const std::filesystem::path& folder, const Data& data, std::span<char*> wanted) {
  const Table& rows = data.table;
  const auto detector = load(folder / "detector.askance").as<Detector>();
  const auto regressor = load(folder / "regressor.askance").as<Regressor>();
  const auto classifier = load(folder / "classifier.askance").as<Classifier>();
  std::vector<double> classes = data.target;
  for (double& y : classes) y = y > 0 ? 1 : 0;
  ClassifierOptions fast_classes;
  fast_classes.effort = Effort::kFast;
  RegressorOptions fast;
  fast.effort = Effort::kFast;
  const double levels[] = {0.05, 0.5, 0.95};
  const std::map<std::string, std::function<void()>> features = {
      {"fit detector", [&] { Detector::fit(rows); }},
      {"score", [&] { detector.anomaly_score(rows); }},
      {"p-values", [&] { detector.p_values(detector.anomaly_score(rows)); }},
      {"explain", [&] { detector.explain(rows); }},
      {"drift", [&] { drift(rows, rows); }},
      {"fit regressor", [&] { Regressor::fit(rows, data.target, fast); }},
      {"quantiles", [&] { regressor.predict(rows).quantile(levels); }},
      {"samples", [&] { regressor.predict(rows).sample(20, 0); }},
      {"likelihood", [&] { regressor.predict(rows).log_density(data.target); }},
      {"parts", [&] { regressor.explain(rows); }},
      {"fit classifier",
       [&] {
         Classifier::fit({rows, classes}, fast_classes);
       }},
      {"chances", [&] { classifier.predict_proba(rows); }},
      {"check", [&] { check(rows); }},
      {"save", [&] { regressor.save(folder / "copy.askance"); }},
      {"load", [&] { load(folder / "regressor.askance"); }},
  };
  for (const char* name : wanted) {
    if (features.contains(name))
      std::printf("%s\t%g\n", name, best_seconds(features.at(name), 0.3));
  }
}

}  // namespace
}  // namespace askance::bench

int main(int count, char** arguments) try {
  const std::span<char*> given(arguments, static_cast<size_t>(count));
  if (count < 5) throw std::invalid_argument("this program is run by features.py");
  const std::filesystem::path folder = given[1];
  const askance::bench::Data data(folder / "table.raw", std::stol(given[2]), std::stol(given[3]),
                                  std::stol(given[4]));
  askance::bench::run(folder, data, given.subspan(5));
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
