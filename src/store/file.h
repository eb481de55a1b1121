#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "askance/runtime.h"

namespace askance {

// Refuses a file of more than `most_bytes` without reading it.
std::string read_file(const std::filesystem::path& path, Index most_bytes);

// Whenever the process dies, `path` holds either its earlier content or all of `bytes`.
void write_file_atomically(const std::filesystem::path& path, std::string_view bytes);

}  // namespace askance
