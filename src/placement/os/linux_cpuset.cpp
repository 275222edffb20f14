// It reads /proc/self/cgroup, because a kernel without cgroup v1's cpusets has no
// /proc/self/cpuset.

#include "placement/os/linux_cpuset.hpp"

#include <fstream>

namespace takt::detail {
namespace {

// A cgroup has the file only if its parent enables cpusets, and otherwise shares the nearest one
// above. Going up also finds a container's own cgroup, which is mounted in place of the root.
std::optional<CpuSet> nearest_cpuset(const std::string& mount, std::string cgroup,
                                     const char* file) {
  for (;; cgroup.erase(cgroup.rfind('/'))) {
    std::string line;
    if (std::getline(std::ifstream{mount + cgroup + file}, line)) return CpuSet::parse(line);
    if (cgroup.empty()) return std::nullopt;
  }
}

}  // namespace

std::optional<CpuSet> cgroup_cpuset(const std::string& root) {
  const std::string mounts = root + "/sys/fs/cgroup";
  std::ifstream file{root + "/proc/self/cgroup"};
  std::string id;
  std::string controllers;
  std::string cgroup;
  while (std::getline(file, id, ':') && std::getline(file, controllers, ':') &&
         std::getline(file, cgroup)) {
    // A cgroup outside the process's cgroup namespace is shown as "/../name", and is not mounted.
    if (!cgroup.starts_with('/') || (cgroup + '/').starts_with("/../")) continue;
    std::optional<CpuSet> cpus;
    if (controllers.empty()) {
      cpus = nearest_cpuset(mounts, cgroup, "/cpuset.cpus.effective");
    } else if ((',' + controllers + ',').find(",cpuset,") != std::string::npos) {
      cpus = nearest_cpuset(mounts + "/cpuset", cgroup, "/cpuset.effective_cpus");
    }
    if (cpus) return cpus;
  }
  return std::nullopt;
}

}  // namespace takt::detail
