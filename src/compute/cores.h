#pragma once

#include <filesystem>
#include <optional>

namespace askance {

// The cores that this thread may run on, or fewer if a container's quota allows less time.
int usable_cores();

// The tightest processor quota of this process's control groups (version 1 or 2), in cores and
// rounded up. `root` is that of the file system.
std::optional<int> quota_cores(const std::filesystem::path& root);

}  // namespace askance
