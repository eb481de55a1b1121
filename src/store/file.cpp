#include "store/file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <memory>
#include <random>
#include <system_error>

#include "compute/require.h"

namespace askance {
namespace {

namespace fs = std::filesystem;

struct CloseFile {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, CloseFile>;

std::error_code last_error() { return {errno, std::generic_category()}; }

[[noreturn]] void fail(const char* action, const fs::path& path, std::error_code cause) {
  throw FileError(sentence("cannot ", action, " ", path.string(), ": ", cause.message()),
                  cause.value());
}

}  // namespace

std::string read_file(const fs::path& path, Index most_bytes) {
  // Without O_NONBLOCK, opening a pipe would wait for a writer.
  const int descriptor = open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC);
  const File file(descriptor < 0 ? nullptr : fdopen(descriptor, "rb"));
  // The size is the open file's, since the path may lead to a newer one by now.
  struct stat status = {};
  if (!file || fstat(descriptor, &status) != 0) fail("read", path, last_error());
  if (!S_ISREG(status.st_mode))
    fail("read", path, {S_ISDIR(status.st_mode) ? EISDIR : ENOTSUP, std::generic_category()});
  require(status.st_size <= most_bytes, path.string(), " is larger than the limit of ", most_bytes,
          " bytes for a model file");
  std::string bytes(status.st_size, '\0');
  bytes.resize(std::fread(bytes.data(), 1, bytes.size(), file.get()));
  return bytes;
}

void write_file_atomically(const fs::path& path, std::string_view bytes) {
  std::error_code error;
  const fs::path target = fs::weakly_canonical(path, error);  // a link stays a link
  if (error) fail("write", path, error);
  const fs::file_status earlier = fs::status(target, error);
  if (fs::exists(earlier) && !fs::is_regular_file(earlier)) {
    throw FileError(sentence("cannot write ", path.string(), ": it is not a regular file"), EINVAL);
  }
  const fs::path draft =
      target.parent_path() / sentence(".askance-", std::random_device()(), ".tmp");
  const File file(std::fopen(draft.c_str(), "wbx"));
  if (!file) fail("write", path, last_error());
  // A model holds traces of its training rows, so a private file stays private.
  if (fs::exists(earlier)) fs::permissions(draft, earlier.permissions(), error);
  if (std::fwrite(bytes.data(), 1, bytes.size(), file.get()) != bytes.size() ||
      std::fflush(file.get()) != 0 || fsync(fileno(file.get())) != 0 ||
      std::rename(draft.c_str(), target.c_str()) != 0) {
    const std::error_code cause = last_error();
    fs::remove(draft, error);
    fail("write", path, cause);
  }
}

}  // namespace askance
