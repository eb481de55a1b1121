#pragma once

#include <filesystem>

#include "store/archive.h"

namespace askance {

// The states of a fit's stages, in one file. An empty path keeps none.
class Checkpoint {
 public:
  // Reads the file if it exists. `fingerprint` stands for the settings and the rows; the file of
  // another fit is refused, and left as it is.
  Checkpoint(std::filesystem::path path, Index interval, uint64_t fingerprint);

  bool is_due(Index step, Index steps) const {
    return !path_.empty() && (step % interval_ == 0 || step == steps);
  }
  bool has(const std::string& stage) { return archive_.reader().has(stage); }
  Node reader(const std::string& stage) { return archive_.reader().child(stage); }
  Node writer(const std::string& stage) { return archive_.writer().child(stage); }
  void write() const;

 private:
  std::filesystem::path path_;
  Index interval_;
  Archive archive_;
};

}  // namespace askance
