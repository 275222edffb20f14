#pragma once

#include "takt/detail/push_macros.hpp"

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace takt {

/// What one thread has done since the scheduler began.
struct ThreadStats {
  /// As in `ThreadInfo`; or for a thread with no role, like "thread 4711".
  std::string name{};
  /// The tasks that it has started, and the loops and joins of others that it has helped with.
  std::uint64_t tasks = 0;
  /// How often it has taken work from another thread's share of the pool.
  std::uint64_t steals = 0;
  /// How often it has woken from sleep.
  std::uint64_t wake_ups = 0;
  /// About how many tasks are now in its share of the pool, and in its named thread's queues.
  std::size_t queued = 0;

  /// Time in tasks and loops, less the two below. Times grow only under `Scheduler::set_timing`.
  std::chrono::nanoseconds busy{};
  /// Time in waits with nothing to run.
  std::chrono::nanoseconds stalled{};
  /// Time in `launch` and `post`.
  std::chrono::nanoseconds submitting{};
};

/// How long the latest frames of one name took.
struct FrameTimes {
  /// Its first 63 bytes. Empty for frames that have none.
  std::string name{};
  /// How many frames these figures cover.
  std::size_t count = 0;
  /// The median.
  std::chrono::nanoseconds p50{};
  /// The 90th percentile.
  std::chrono::nanoseconds p90{};
  /// The 99th percentile.
  std::chrono::nanoseconds p99{};
  /// The longest.
  std::chrono::nanoseconds longest{};
};

/// The frames that have ended.
struct FrameStats {
  /// How many of the latest frames `times` covers, for each of the first 8 names. Any further
  /// names share this many between them.
  static constexpr std::size_t remembered = 1024;

  /// How many there were.
  std::uint64_t count = 0;
  /// How many outlasted their budget.
  std::uint64_t late = 0;
  /// In order of name.
  std::vector<FrameTimes> times{};
};

/// What `Scheduler::stats` gives.
struct Stats {
  /// Those with a role in order of index, then any other that has run or queued a task. A thread
  /// that has ended stays, until a new thread takes over its figures.
  std::vector<ThreadStats> threads{};
  /// Since the scheduler began.
  FrameStats frames{};
};

}  // namespace takt

#include "takt/detail/pop_macros.hpp"
