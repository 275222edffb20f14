#pragma once

#include <optional>
#include <string>

#include "takt/cpu_set.hpp"

namespace takt::detail {

/// The CPUs that the process's cgroup (v1 or v2) allows, or nothing if no cpuset can be found.
/// `root` goes in front of every path: empty for this machine, or a folder with `proc` and `sys`.
std::optional<CpuSet> cgroup_cpuset(const std::string& root);

}  // namespace takt::detail
