#include "placement/seating.hpp"

#include <algorithm>
#include <cstddef>
#include <vector>

#include "placement/isolation.hpp"

namespace takt::detail {
namespace {

// Which of `parts` has seat number `seat`, if each has one per CPU and they are dealt in rounds.
std::size_t deal(std::span<const CpuSet> parts, int seat) {
  int seats = 0;
  for (const CpuSet& part : parts) seats += part.count();
  seat %= seats;
  for (int round = 0;; ++round) {
    for (std::size_t i = 0; i < parts.size(); ++i) {
      if (round < parts[i].count() && seat-- == 0) return i;
    }
  }
}

CpuSet under_cache(const Topology& machine, int cache) {
  CpuSet cpus;
  for (const Core& core : machine.cores()) {
    if (core.cache == cache) cpus = cpus | core.cpus;
  }
  return cpus;
}

}  // namespace

CpuSet seat_by_group(std::span<const CpuSet> groups, int worker) {
  return groups.empty() ? CpuSet{} : groups[deal(groups, worker)];
}

std::optional<CpuSet> seat_by_cache(const Topology& cores, int worker) {
  if (worker >= cores.cpus().count()) return std::nullopt;
  const std::vector<Core> order = best_first(cores);
  std::vector<CpuSet> parts(order.size());
  std::ranges::transform(order, parts.begin(), &Core::cpus);
  const Core& core = order[deal(parts, worker)];
  const CpuSet seat = under_cache(cores, core.cache);
  return seat == core.cpus ? std::nullopt : std::optional{seat};
}

std::optional<int> cache_group(const Topology& machine, const CpuSet& cpus) {
  const auto core = std::ranges::find_if(
      machine.cores(), [&](const Core& candidate) { return !(candidate.cpus & cpus).empty(); });
  if (core == machine.cores().end()) return std::nullopt;
  const CpuSet shared = under_cache(machine, core->cache);
  if (!(cpus - shared).empty() || shared == machine.cpus()) return std::nullopt;
  return core->cache;
}

}  // namespace takt::detail
