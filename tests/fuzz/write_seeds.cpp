// Saves a tiny model of every kind into the given folder.
#include <cmath>

#include "fixtures/models.h"
#include "fixtures/tables.h"

int main(int count, char** arguments) {
  if (count != 2) return 2;
  const std::filesystem::path folder = arguments[1];
  std::filesystem::create_directories(folder);
  for (const auto& [name, fit] : askance::fixtures::seed_recipes()) {
    fit(36, {.threads = 1}).save(folder / (name + ".askance"));
  }
  // With this many rows a Detector has several clusters, and with labels it has their trees.
  std::vector<double> labels(300, NAN);
  labels[0] = 0;
  labels[1] = labels[2] = 1;
  askance::Detector::fit(askance::Dataset{askance::fixtures::numbers(300), labels})
      .detector.save(folder / "ReviewedDetector.askance");
}
