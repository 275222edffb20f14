#pragma once

#include <span>
#include <string>

#include "takt/placement.hpp"

namespace takt::detail {

/// A table of the cores, with the scheduler's threads that may run on each.
std::string topology_map(const Topology& machine, const CpuSet& process,
                         std::span<const PlacedThread> threads);

}  // namespace takt::detail
