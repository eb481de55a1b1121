#include "compute/cores.h"

#include <gtest/gtest.h>

#include <fstream>
#include <map>

#include "fixtures/folder.h"

namespace askance {
namespace {

std::optional<int> quota_with(const std::map<std::string, std::string>& files) {
  const fixtures::Folder root;
  for (const auto& [name, content] : files) {
    std::filesystem::create_directories((root.path / name).parent_path());
    std::ofstream(root.path / name) << content << '\n';
  }
  return quota_cores(root.path);
}

TEST(Cores, TheTightestQuotaAboveTheProcessBinds) {
  EXPECT_EQ(quota_with({{"proc/self/cgroup", "0::/pod/job"},
                        {"sys/fs/cgroup/cpu.max", "800000 100000"},
                        {"sys/fs/cgroup/pod/cpu.max", "250000 100000"},
                        {"sys/fs/cgroup/pod/job/cpu.max", "max 100000"},
                        {"sys/fs/cgroup/other/cpu.max", "100000 100000"}}),
            3);
}

TEST(Cores, AVersion1ContainerSeesItsGroupAsTheMount) {
  EXPECT_EQ(quota_with({{"proc/self/cgroup", "5:cpuset:/a\n4:cpu,cpuacct:/docker/a"},
                        {"sys/fs/cgroup/cpu/cpu.cfs_quota_us", "50000"},
                        {"sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000"}}),
            1);
}

TEST(Cores, WithoutAQuotaThereIsNoLimit) {
  EXPECT_EQ(quota_with({}), std::nullopt);
  EXPECT_EQ(quota_with({{"proc/self/cgroup", "4:cpu:/"},
                        {"sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1"},
                        {"sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000"}}),
            std::nullopt);
}

}  // namespace
}  // namespace askance
