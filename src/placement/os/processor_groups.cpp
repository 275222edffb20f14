#include "placement/os/processor_groups.hpp"

#include <algorithm>

namespace takt::detail {
namespace {

// Also where groups are smaller, which leaves holes in the numbers. It is hwloc's numbering.
constexpr int group_size = 64;

CpuSet cpus_in(GroupMask group) {
  CpuSet cpus;
  for (int bit = 0; bit < group_size; ++bit) {
    if (((group.mask >> bit) & 1U) != 0) cpus.insert(group.group * group_size + bit);
  }
  return cpus;
}

std::vector<GroupMask> masks_of(const CpuSet& cpus) {
  std::vector<GroupMask> masks;
  for (const int cpu : cpus.to_vector()) {
    const int group = cpu / group_size;
    if (masks.empty() || masks.back().group != group) masks.push_back({.group = group});
    masks.back().mask |= std::uint64_t{1} << (cpu % group_size);
  }
  return masks;
}

}  // namespace

CpuSet GroupedAffinity::active_cpus() const {
  CpuSet cpus;
  for (const GroupMask group : active_groups()) cpus = cpus | cpus_in(group);
  return cpus;
}

CpuSet GroupedAffinity::process_cpus() const {
  // A process that nobody has confined may put its threads in any group.
  const ProcessMasks masks = process_masks();
  const bool is_unconfined =
      masks.process == masks.system ||
      (masks.spans_groups &&
       std::ranges::count(active_groups(), masks.process, &GroupMask::mask) != 0);
  return is_unconfined ? active_cpus() : cpus_in({masks.group, masks.process});
}

CpuSet GroupedAffinity::available(const CpuSet& cpus) const { return cpus & active_cpus(); }

std::vector<CpuSet> GroupedAffinity::groups(const CpuSet& cpus) const {
  std::vector<CpuSet> parts;
  for (const GroupMask group : masks_of(cpus)) parts.push_back(cpus_in(group));
  return parts;
}

std::optional<CpuSet> GroupedAffinity::cpus_of(ThreadId thread) const {
  const std::optional<GroupMask> mask = thread_mask(thread);
  return mask ? std::optional{cpus_in(*mask)} : std::nullopt;
}

std::error_code GroupedAffinity::set_cpus(ThreadId thread, const CpuSet& cpus) {
  const std::vector<GroupMask> masks = masks_of(cpus);
  if (masks.size() != 1) return std::make_error_code(std::errc::not_supported);
  return set_thread_mask(thread, masks.front());
}

std::error_code GroupedAffinity::set_process_cpus(const CpuSet& cpus) {
  const std::vector<GroupMask> masks = masks_of(cpus);
  if (masks.size() != 1 || masks.front().group != process_masks().group) {
    return std::make_error_code(std::errc::not_supported);
  }
  return set_process_mask(masks.front().mask);
}

}  // namespace takt::detail
