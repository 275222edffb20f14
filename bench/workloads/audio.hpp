#pragma once

/// @file
/// A driver's real-time thread renders 128 nodes every 1.33 ms, which is 64 samples at 48 kHz.
/// Beside it, one ordinary thread for each CPU computes without a pause, as a game's would.

#include <cstddef>
#include <functional>
#include <span>
#include <vector>

#include "harness/contest.hpp"

namespace bench {

struct AudioNode {
  /// The nodes that must end first. All come earlier in the list.
  std::vector<std::size_t> inputs;
  Pass run;
};

/// Is called on the main thread, and returns the callback, which the driver's thread calls.
using PrepareCallback = std::function<Pass(std::span<const AudioNode>)>;

/// Gives the callbacks' median `time` and `p99`, the `cpu` time that each takes of threads other
/// than the game's, and how many `misses` ended after their period. `realtime` is 0 if the OS
/// refused the driver's thread its priority.
Measures audio(const Run& run, const PrepareCallback& prepare);

}  // namespace bench
