#pragma once

/// @file
/// The simulation of the crowd example, without its drawing.

#include <cstddef>

#include "harness/contest.hpp"
#include "simulation/world.hpp"
#include "workloads/loops.hpp"

namespace bench {

/// How many entities the crowd has.
std::size_t crowd_size(const Run& run);

/// Times `step`, which advances `world` by a frame, and compares the result with one thread's.
Measures crowd_frames(const crowd::World& world, const Pass& step);

/// The same for a contestant that runs the systems as parallel loops.
Measures crowd_by_loops(const Run& run, const Looper& looper);

}  // namespace bench
