#include "placement/isolation.hpp"

#include <algorithm>
#include <cstddef>
#include <tuple>

#include "placement/cpu_text.hpp"
#include "takt/detail/console_text.hpp"

namespace takt::detail {
namespace {

// What there is to hand out, best first.
std::vector<CpuSet> shares_of(const Topology& machine) {
  std::vector<CpuSet> shares;
  if (machine.cores().size() == 1) {
    for (const int cpu : machine.cpus().to_vector()) shares.push_back({cpu});
  } else {
    for (const Core& core : best_first(machine)) shares.push_back(core.cpus);
  }
  return shares;
}

std::string caveat(const Topology& machine, bool named_threads_share) {
  if (machine.cpus().count() <= 1) return " There is no other CPU, so nothing is kept apart.";
  if (machine.cores().size() == 1) return " There is one physical core, so its CPUs were divided.";
  return named_threads_share ? " There are too few cores to give each named thread its own." : "";
}

}  // namespace

std::vector<Core> best_first(const Topology& machine) {
  std::vector<Core> cores = machine.cores();
  std::ranges::sort(cores, [](const Core& a, const Core& b) {
    const auto left = std::tie(a.kind, b.cache_bytes, b.rank);
    const auto right = std::tie(b.kind, a.cache_bytes, a.rank);
    return left == right ? a.cpus.to_vector() < b.cpus.to_vector() : left < right;
  });
  return cores;
}

Isolation isolate(const Topology& machine, std::span<const ThreadInfo> named) {
  const std::vector<CpuSet> shares = shares_of(machine);
  if (shares.empty()) return {.description = "No CPU of the process is in the topology."};

  std::vector<ThreadInfo> threads(named.begin(), named.end());
  std::ranges::sort(threads, {}, [](const ThreadInfo& thread) {
    return std::tuple{lowered(thread.name) != "game", thread.index};
  });

  // With no named thread yet, the best core is still kept free: the caller is probably Game.
  const std::size_t kept = std::clamp<std::size_t>(threads.size(), 1, (shares.size() + 1) / 2);
  Isolation plan;
  std::vector<std::string> parts;
  for (std::size_t i = 0; i < threads.size(); ++i) {
    const CpuSet& share = shares[i == 0 || kept == 1 ? 0 : 1 + (i - 1) % (kept - 1)];
    plan.named[threads[i].index] = share;
    parts.push_back(threads[i].name + " on " + cpus_text(share));
  }
  if (threads.empty()) parts.push_back(cpus_text(shares[0]) + " for the first named thread");

  for (std::size_t i = std::min(kept, shares.size() - 1); i < shares.size(); ++i) {
    plan.workers = plan.workers | shares[i];
  }
  parts.push_back("the workers on " + cpus_text(plan.workers));
  plan.description = joined(parts, "; ") + '.' + caveat(machine, kept < threads.size());
  return plan;
}

}  // namespace takt::detail
