#pragma once

#include <cstddef>
#include <functional>
#include <string>

#include "harness/contest.hpp"

namespace bench {

/// A loop whose items are independent.
struct Loop {
  std::size_t size = 0;
  /// About a microsecond's worth of items, for partitioners that ask for a grain size.
  std::size_t grain = 1;
  /// Runs the items from `begin` up to `end`.
  std::function<void(std::size_t begin, std::size_t end)> run;
};

/// Calls its argument inside whatever tells a scheduler that a frame is under way.
using FrameScope = std::function<void(const Pass&)>;

/// How a contestant runs loops.
struct Looper {
  /// Returns a pass that runs the loop in parallel. It may keep a graph or a partitioner's state.
  std::function<Pass(const Loop&)> prepare;
  FrameScope in_frame = [](const Pass& frame) { frame(); };
};

/// A `Looper::prepare` that uses the calling thread alone.
inline Pass prepare_serially(const Loop& loop) {
  return [&loop] { loop.run(0, loop.size); };
}

/// A `Looper` that keeps nothing between runs, and calls `run_loop(loop)` for each.
Looper looping_by(const std::function<void(const Loop&)>& run_loop);

using LoopWorkload = Measures (*)(const Run&, const Looper&);

/// A polynomial over `run.size` floats, again and again. Gives the time a loop.
Measures even_loop(const Run& run, const Looper& looper);
/// A millisecond of work, in items whose cost grows with the index.
Measures uneven_loop(const Run& run, const Looper& looper);

/// Adds `even_loop`, `uneven_loop`, `spike` and `frames`, under the name of a partitioner, or of
/// none. `host` starts the contestant's threads, and calls the workload.
void add_loops(Entries& entries, const std::string& variant,
               const std::function<Measures(const Run&, LoopWorkload)>& host);

}  // namespace bench
