#pragma once

#include <functional>

#include "harness/contest.hpp"
#include "workloads/loops.hpp"

namespace bench {

/// Launches `task`, calls `meanwhile`, and then waits for the task in the scheduler's default way.
using HandOff = std::function<void(const Pass& task, const Pass& meanwhile)>;

/// The calling thread launches a task that holds 4 ms of work in 200 items, lets another thread
/// start it, works for 20 µs, and waits. Inside the task, `looper` spreads the items: as a loop, as
/// the members of a group, or as the leaves of a recursion.
Measures in_task(const Run& run, const HandOff& hand_off, const Looper& looper);

}  // namespace bench
