#pragma once

#include <optional>
#include <string>

namespace takt::detail::os {

/// The tightest CPU quota on this process's cgroups (v1 and v2) and their parents, rounded up to
/// whole CPUs, or nothing if there is none. A file that is missing or malformed sets no limit.
///
/// `root` goes in front of every path: empty for this machine, or a folder that holds `proc/self`
/// and the mounts that it names.
[[nodiscard]] std::optional<int> cgroup_cpu_limit(const std::string& root);

}  // namespace takt::detail::os
