// Saves a tiny model of every kind into the given folder.
#include "fixtures/models.h"
#include "fixtures/tables.h"

int main(int count, char** arguments) {
  if (count != 2) return 2;
  const std::filesystem::path folder = arguments[1];
  std::filesystem::create_directories(folder);
  for (const auto& [name, fit] : askance::fixtures::recipes()) {
    fit(36, {.threads = 1}).save(folder / (name + ".askance"));
  }
  // With this many rows a Detector has several cells.
  askance::Detector::fit(askance::fixtures::numbers(300)).detector.save(folder / "Cells.askance");
}
