#include "compute/cores.h"

#include <sched.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <string>
#include <thread>

namespace askance {
namespace {

namespace fs = std::filesystem;

int allowed_cores() {
#if defined(__linux__)
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof(cores), &cores) == 0) return CPU_COUNT(&cores);
#endif
  return std::max(1, static_cast<int>(std::thread::hardware_concurrency()));
}

// Without a limit, version 2 says "max" and version 1 says -1.
std::optional<int> quota_of_group(const fs::path& group) {
  double quota = 0;
  double period = 0;
  if (!(std::ifstream(group / "cpu.max") >> quota >> period)) {
    std::ifstream(group / "cpu.cfs_quota_us") >> quota;
    std::ifstream(group / "cpu.cfs_period_us") >> period;
  }
  if (quota <= 0 || period <= 0) return std::nullopt;
  return static_cast<int>(std::min(std::ceil(quota / period), 1e6));
}

}  // namespace

std::optional<int> quota_cores(const fs::path& root) {
  std::optional<int> tightest;
  std::ifstream groups(root / "proc/self/cgroup");
  // A line is "id:controllers:/path", with no controllers in version 2.
  for (std::string id, controllers, path; std::getline(groups, id, ':') &&
                                          std::getline(groups, controllers, ':') &&
                                          std::getline(groups, path);) {
    if (!controllers.empty() && ("," + controllers + ",").find(",cpu,") == std::string::npos)
      continue;
    const fs::path mount = root / "sys/fs/cgroup" / (controllers.empty() ? "" : "cpu");
    // A parent's quota binds too, and a container sees its own group as the mount.
    for (fs::path group = fs::path(path).relative_path();; group = group.parent_path()) {
      if (const std::optional<int> cores = quota_of_group(mount / group))
        tightest = std::min(*cores, tightest.value_or(*cores));
      if (group.empty()) break;
    }
  }
  return tightest;
}

int usable_cores() {
  static const std::optional<int> kQuota = quota_cores("/");
  const int allowed = allowed_cores();
  return std::min(allowed, kQuota.value_or(allowed));
}

}  // namespace askance
