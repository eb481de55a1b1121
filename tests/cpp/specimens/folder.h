#pragma once

#include <filesystem>
#include <random>

namespace askance::specimens {

// A new, empty folder that is removed with its content.
struct Folder {
  Folder() { std::filesystem::create_directory(path); }
  ~Folder() { std::filesystem::remove_all(path); }

  const std::filesystem::path path = std::filesystem::temp_directory_path() /
                                     ("askance-" + std::to_string(std::random_device()()));
};

}  // namespace askance::specimens
