#pragma once

/// @file
/// A frame is 20 loops of 100 µs each, with 20 to 50 µs of serial work before each. Frames start at
/// 60 Hz, and the calling thread sleeps between them.

#include "harness/contest.hpp"
#include "workloads/flood.hpp"
#include "workloads/loops.hpp"

namespace bench {

/// Gives a frame's median `time`, its `p99`, its `cpu` time, and the `extra_cpu` time beyond what
/// the same work takes on one thread at its best.
Measures frames(const Run& run, const Looper& looper);

/// The same beside another program. Also gives `rival_waited`: see `RivalProcess::percent_waited`.
Measures contended_frames(const Run& run, const Looper& looper);

/// The same beside a flood of background jobs. Also gives `p99_growth`, which is the p99 over that
/// without the flood, and the background work `streamed` in a frame's period.
Measures streaming_frames(const Run& run, const Looper& looper, const Background& background);

}  // namespace bench
