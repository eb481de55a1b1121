#include "train/checkpoint.h"

#include "store/file.h"

namespace askance {

Checkpoint::Checkpoint(std::filesystem::path path, Index interval, uint64_t fingerprint)
    : path_(std::move(path)), interval_(interval) {
  std::error_code absent;
  if (path_.empty() || !std::filesystem::exists(path_, absent)) {
    archive_.writer().field("fingerprint", fingerprint);
    return;
  }
  archive_ = Archive::from_file(path_);
  std::optional<uint64_t> found;
  archive_.reader().field("fingerprint", found);
  require(found == fingerprint, path_.string(),
          " is not a checkpoint of this fit: the rows, the settings or the seed differ; remove it, "
          "or choose another path");
}

void Checkpoint::write() const { write_file_atomically(path_, archive_.to_bytes()); }

}  // namespace askance
