#pragma once

// Which part of the workers' CPUs one worker gets, where it cannot or should not have them all.

#include <optional>
#include <span>

#include "takt/topology.hpp"

namespace takt::detail {

/// One of `groups`, for worker number `worker`. They take turns, each until it has a worker for
/// every CPU.
CpuSet seat_by_group(std::span<const CpuSet> groups, int worker);

/// The CPUs under one of the caches of `cores`. Workers fill the best cores first, and second
/// siblings last. None once every CPU has a worker, or if that cache serves a single core.
std::optional<CpuSet> seat_by_cache(const Topology& cores, int worker);

/// The cache that all of `cpus` are under, if `machine` has others too.
std::optional<int> cache_group(const Topology& machine, const CpuSet& cpus);

}  // namespace takt::detail
