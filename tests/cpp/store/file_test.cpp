#include "store/file.h"

#include <gtest/gtest.h>
#include <sys/resource.h>

#include <csignal>

#include "askance/errors.h"
#include "fixtures/folder.h"

namespace askance {
namespace {

namespace fs = std::filesystem;

struct File : testing::Test {
  File() { write_file_atomically(path, "old"); }
  Index files() const { return std::distance(fs::directory_iterator(folder.path), {}); }

  fixtures::Folder folder;
  fs::path path = folder.path / "model";
};

TEST_F(File, IsReplacedThroughALinkAndStaysPrivate) {
  fs::permissions(path, fs::perms::owner_read | fs::perms::owner_write);
  fs::create_symlink(path, folder.path / "link");
  write_file_atomically(folder.path / "link", "new");
  EXPECT_EQ(read_file(path, 3), "new");
  EXPECT_TRUE(fs::is_symlink(folder.path / "link"));
  EXPECT_EQ(fs::status(path).permissions(), fs::perms::owner_read | fs::perms::owner_write);
  EXPECT_EQ(files(), 2);
}

TEST_F(File, SurvivesAWriteThatFailsHalfway) {
  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit tight{100, usual.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &tight);
  EXPECT_THROW(write_file_atomically(path, std::string(200, 'x')), FileError);
  setrlimit(RLIMIT_FSIZE, &usual);
  std::signal(SIGXFSZ, handler);
  EXPECT_EQ(read_file(path, 1000), "old");
  EXPECT_EQ(files(), 1);
}

TEST_F(File, FaultsAreReported) {
  EXPECT_THROW(read_file(path, 2), InputError);
  EXPECT_THROW(read_file(folder.path / "absent", 10), FileError);
  EXPECT_THROW(read_file(folder.path, 10), FileError);
  EXPECT_THROW(write_file_atomically(folder.path, "new"), FileError);
  EXPECT_THROW(write_file_atomically(folder.path / "absent" / "model", "new"), FileError);
}

}  // namespace
}  // namespace askance
