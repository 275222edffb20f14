#pragma once

/// @file
/// Loops whose cost cannot be predicted, from earlier frames or from their first items.

#include "harness/contest.hpp"
#include "workloads/loops.hpp"

namespace bench {

/// A loop of 1,024 items is nearly free 100 times, and then its later half takes 4 ms. Gives the
/// `time` of that one heavy run. The `cpu` time includes the light runs.
Measures spike(const Run& run, const Looper& looper);

/// A loop of 1,024 quick items, of which 16 adjacent ones sleep for 500 µs. Gives the median `time`
/// at the worst of several places for those, and the `bound`: one thread's time over the threads.
Measures clustered(const Run& run, const Looper& looper);

}  // namespace bench
