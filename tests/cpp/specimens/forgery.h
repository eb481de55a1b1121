#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace askance::specimens {

// The parts of a model file, to be changed and put together again under a true checksum.
struct FileParts {
  static std::optional<FileParts> split(std::string_view bytes);
  std::string sealed() const;

  std::string header;
  std::string data;
};

// The file with the first `from` in its header replaced. Throws if there is none.
std::string forged(std::string_view bytes, const std::string& from, const std::string& to);

}  // namespace askance::specimens
