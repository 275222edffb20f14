#pragma once

#include <cstdint>

namespace takt {

/// The frames that have ended.
struct FrameStats {
  /// How many there were.
  std::uint64_t count = 0;
  /// How many outlasted their budget.
  std::uint64_t late = 0;
};

/// What `Scheduler::stats` gives.
struct Stats {
  /// Since the scheduler began.
  FrameStats frames{};
};

}  // namespace takt
