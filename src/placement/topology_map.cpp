#include "placement/topology_map.hpp"

#include <cstdint>
#include <vector>

#include "placement/cpu_text.hpp"
#include "placement/policy.hpp"
#include "takt/detail/console_text.hpp"

namespace takt::detail {
namespace {

std::string kind_text(CoreKind kind) {
  if (kind == CoreKind::unknown) return "unknown";
  return kind == CoreKind::performance ? "performance" : "efficiency";
}

std::string cache_text(const Core& core) {
  constexpr std::uint64_t kib = 1024;
  constexpr std::uint64_t mib = kib * kib;
  if (core.cache_bytes == 0) return "unknown";
  return '#' + std::to_string(core.cache) + ' ' +
         (core.cache_bytes % mib == 0 ? std::to_string(core.cache_bytes / mib) + " MiB"
                                      : std::to_string(core.cache_bytes / kib) + " KiB");
}

std::string tenants(const Core& core, std::span<const PlacedThread> threads) {
  std::vector<std::string> names;
  int workers = 0;
  for (const PlacedThread& thread : threads) {
    if (!thread.role || (thread.cpus & core.cpus).empty()) continue;
    if (*thread.role == ThreadRole::named) names.push_back(thread.name);
    if (is_worker(*thread.role)) ++workers;
  }
  if (workers > 0) names.push_back(counted(workers, "worker"));
  return names.empty() ? "-" : joined(names, ", ");
}

}  // namespace

std::string topology_map(const Topology& machine, const CpuSet& process,
                         std::span<const PlacedThread> threads) {
  std::vector<Row> rows{{"Core", "CPUs", "Kind", "Cache", "NUMA", "Threads"}};
  for (const Core& core : machine.cores()) {
    const bool outside = !process.empty() && (core.cpus & process).empty();
    rows.push_back({std::to_string(rows.size() - 1), core.cpus.to_string(), kind_text(core.kind),
                    cache_text(core), core.numa_node ? std::to_string(*core.numa_node) : "-",
                    outside ? "(other software)" : tenants(core, threads)});
  }
  return counted(machine.cpus().count(), "CPU") + " on " +
         counted(std::ssize(machine.cores()), "core") + '.' +
         (process.empty() ? "" : " The process has " + cpus_text(process) + '.') + '\n' +
         tabulated(rows);
}

}  // namespace takt::detail
