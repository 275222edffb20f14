#include "takt/topology.hpp"

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <span>
#include <utility>

#include "placement/cpu_text.hpp"
#include "takt/detail/raise.hpp"

namespace takt {
namespace {

int lowest_cpu(const Core& core) { return core.cpus.to_vector().front(); }

CpuSet cpus_where(std::span<const Core> cores, std::predicate<const Core&> auto wanted) {
  CpuSet cpus;
  for (const Core& core : cores) {
    if (wanted(core)) cpus = cpus | core.cpus;
  }
  return cpus;
}

CpuSet cpus_of(std::span<const Core> cores) {
  return cpus_where(cores, [](const Core&) { return true; });
}

}  // namespace

Topology::Topology(std::vector<Core> cores) : cores_(std::move(cores)) {
  std::erase_if(cores_, [](const Core& core) { return core.cpus.empty(); });
  std::ranges::sort(cores_, {}, lowest_cpu);
  CpuSet seen;
  for (const Core& core : cores_) {
    if (const CpuSet shared = seen & core.cpus; !shared.empty()) {
      detail::raise("two cores share " + detail::cpus_text(shared));
    }
    seen = seen | core.cpus;
  }
}

Topology Topology::within(const CpuSet& cpus) const {
  std::vector<Core> cores = cores_;
  for (Core& core : cores) core.cpus = core.cpus & cpus;
  return Topology{std::move(cores)};
}

CpuSet Topology::cpus() const { return cpus_of(cores_); }

CpuSet Topology::without_last_cores(int count) const {
  if (cores_.empty() || count <= 0) return cpus();
  const std::size_t dropped = std::min(static_cast<std::size_t>(count), cores_.size() - 1);
  return cpus_of(std::span{cores_}.first(cores_.size() - dropped));
}

CpuSet Topology::of_kind(CoreKind kind) const {
  return cpus_where(cores_, [&](const Core& core) { return core.kind == kind; });
}

CpuSet Topology::largest_cache() const {
  std::uint64_t largest = 0;
  for (const Core& core : cores_) largest = std::max(largest, core.cache_bytes);
  return cpus_where(cores_, [&](const Core& core) { return core.cache_bytes == largest; });
}

CpuSet Topology::numa_node(int node) const {
  return cpus_where(cores_, [&](const Core& core) { return core.numa_node == node; });
}

CpuSet Topology::one_per_core() const {
  CpuSet cpus;
  for (const Core& core : cores_) cpus.insert(lowest_cpu(core));
  return cpus;
}

}  // namespace takt
