#pragma once

/// @file
/// Random graphs of serial nodes, which are launched again and again.

#include "harness/contest.hpp"
#include "workloads/engine.hpp"

namespace bench {

/// Graphs of 30, 60, 120 and 200 nodes, which sleep for log-normal times of 300 µs or more. Gives
/// the sum of their median frames as `time`. The `bound` is that of the same frames: the work over
/// the threads or the longest chain, whichever is more, by what the nodes really took.
Measures frame_graphs(const Run& run, const PrepareFrame& prepare_frame);

/// A graph of 12 nodes of 400 ns each. Gives the time a frame.
Measures tiny_graph(const Run& run, const PrepareFrame& prepare_frame);

}  // namespace bench
