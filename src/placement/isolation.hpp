#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "takt/thread_info.hpp"
#include "takt/topology.hpp"

namespace takt::detail {

/// How `Placement::isolate` divides a machine.
struct Isolation {
  /// By thread index.
  std::map<int, CpuSet> named{};
  CpuSet workers{};
  /// The choice, in words.
  std::string description{};
};

/// Each named thread gets a whole core, the best one going to Game, and the workers get the rest.
/// Where that would leave the workers less than half, rounded down, the lesser threads share cores.
/// One core is divided by CPU, and one CPU is shared.
Isolation isolate(const Topology& machine, std::span<const ThreadInfo> named);

/// By kind, then by cache size, which games gain more from than from a higher clock, then by rank.
std::vector<Core> best_first(const Topology& machine);

}  // namespace takt::detail
