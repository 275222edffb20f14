#pragma once

/// @file
/// A frame as an engine has it: 40 systems of 10 µs to 1.2 ms, in an order that leaves several
/// ready at most times. Some hold a parallel loop, and some must run on a Render thread.

#include <cstddef>
#include <functional>
#include <span>
#include <vector>

#include "harness/contest.hpp"
#include "workloads/engine_frame.hpp"
#include "workloads/loops.hpp"

namespace bench {

/// One step of the frame.
struct System {
  const char* name = nullptr;
  Place place = Place::anywhere;
  /// The indices of the systems that must have ended. All are lower than this system's own.
  std::vector<std::size_t> after;
  /// Does the system's work, its loop included.
  Pass run;
};

/// Returns a pass that runs every system once, and waits for all of them. Only the first system
/// has no prerequisite.
using PrepareFrame = std::function<Pass(std::span<const System>)>;

/// Gives the time a frame. The systems run their loops through `looper`.
Measures engine(const Run& run, const PrepareFrame& prepare_frame, const Looper& looper);

}  // namespace bench
