// Saves a tiny model of every kind into the given folder.
#include "specimens/models.h"

int main(int count, char** arguments) {
  if (count != 2) return 2;
  const std::filesystem::path folder = arguments[1];
  std::filesystem::create_directories(folder);
  for (const auto& [name, fit] : askance::specimens::recipes()) {
    fit(36, {.threads = 1}).save(folder / (name + ".askance"));
  }
}
