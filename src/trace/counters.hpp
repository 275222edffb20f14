#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "base/atomic.hpp"
#include "base/counter.hpp"
#include "base/ticks.hpp"

namespace takt::detail {

/// What a thread's time is going to.
enum class Activity : std::uint8_t { none, busy, stalled, submitting };

/// One thread's statistics. Only that thread writes them.
class ThreadCounters {
 public:
  Counter tasks;  // kept in every build, since thieves are paced by it
  StatCounter wake_ups;

  /// Returns the activity before.
  Activity switch_to(Activity next, Ticks now) noexcept {
    total(activity_).add(2 * now - running);
    total(next).add(running - 2 * now);
    return std::exchange(activity_, next);
  }

  /// Includes the stretch that is under way.
  [[nodiscard]] Ticks spent_on(Activity activity) const noexcept {
    const std::uint64_t word = totals_[static_cast<std::size_t>(activity)].value();
    const std::uint64_t twice = (word & running) != 0 ? word - running + 2 * ticks() : word;
    // Another core's clock may be a little ahead.
    return static_cast<Ticks>(std::max<std::int64_t>(static_cast<std::int64_t>(twice), 0)) / 2;
  }

 private:
  // A total is twice the time spent. A stretch subtracts its start time and sets this bit, and then
  // adds its end time and clears the bit. As it is one word, no reader sees it half changed.
  static constexpr std::uint64_t running = 1;

  StatCounter& total(Activity activity) noexcept {
    return totals_[static_cast<std::size_t>(activity)];
  }

  std::array<StatCounter, 4> totals_{};
  Activity activity_ = Activity::none;
};

}  // namespace takt::detail
