#pragma once

// Windows's rule for counting CPUs, apart from its calls so that it can be tested anywhere.

#include <algorithm>
#include <bit>
#include <cstdint>
#include <numeric>
#include <span>

namespace takt::detail::os {

/// What Windows reports about a process's affinity.
struct GroupAffinity {
  /// The CPUs of the primary group that the process may use, and those that exist in the group on
  /// which the caller runs. Both are 0 once a thread has been moved to another group.
  std::uint64_t process_mask = 0;
  std::uint64_t system_mask = 0;
  /// How many CPUs each of the process's groups has. Before Windows 11 it starts with one group.
  std::span<const int> group_sizes{};
};

/// At least 1.
[[nodiscard]] inline int count_cpus(const GroupAffinity& affinity) noexcept {
  // Narrowing the mask also confines a process to its primary group. If groups differ in size, so
  // can the two masks of a process that nobody has confined.
  const bool is_whole_group =
      affinity.process_mask == affinity.system_mask ||
      std::ranges::count(affinity.group_sizes, std::popcount(affinity.process_mask)) != 0;
  if (is_whole_group && !affinity.group_sizes.empty()) {
    return std::max(std::reduce(affinity.group_sizes.begin(), affinity.group_sizes.end()), 1);
  }
  return std::max(std::popcount(affinity.process_mask), 1);
}

}  // namespace takt::detail::os
