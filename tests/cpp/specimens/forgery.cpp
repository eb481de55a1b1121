#include "specimens/forgery.h"

#include "store/archive.h"

namespace askance::specimens {
namespace {

constexpr size_t kWord = sizeof(uint64_t);

std::string word(uint64_t value) { return {reinterpret_cast<const char*>(&value), kWord}; }

}  // namespace

std::optional<FileParts> FileParts::split(std::string_view bytes) {
  if (bytes.size() < 2 * kWord) return {};
  uint64_t size = 0;
  std::memcpy(&size, bytes.data(), kWord);
  const std::string_view body = bytes.substr(kWord, bytes.size() - 2 * kWord);
  if (size > body.size()) return {};
  return FileParts{std::string(body.substr(0, size)), std::string(body.substr(size))};
}

std::string FileParts::sealed() const {
  const std::string bytes = word(header.size()) + header + data;
  return bytes + word(hash_bytes(bytes.data(), bytes.size(), 0));
}

std::string forged(std::string_view bytes, const std::string& from, const std::string& to) {
  FileParts parts = FileParts::split(bytes).value();
  parts.header.replace(parts.header.find(from), from.size(), to);
  return parts.sealed();
}

}  // namespace askance::specimens
