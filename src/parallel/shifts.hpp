#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <utility>

#include "base/cpu.hpp"
#include "os/os.hpp"
#include "parallel/stripes.hpp"

namespace takt::detail {

/// A helper's walk through a loop, in *shifts* that end before each tick of the OS's timer.
///
/// The tick is when the OS gives a contested CPU to another program, for a whole period. If the
/// helper holds a chunk then, the loop's caller waits that long. If it holds none, the caller does
/// the rest of the loop itself.
template <class Clock = os::Clock>
class Shifts {
 public:
  using Duration = typename Clock::duration;

  /// Ticks come at multiples of `period`. With a period of 0 there is only one shift.
  Shifts(const Stripes& stripes, std::size_t slot, Duration period) noexcept
      : walk_(stripes, slot), plan_(&stripes.plan()), period_(period) {}

  /// Claims a shift's first chunk, after any tick that is close. False if no item is left.
  bool begin(Chunk& chunk) noexcept {
    if (!is_on_break_ && next(chunk)) return true;
    if (!std::exchange(is_on_break_, false)) return false;
    while ((claimed_at_ = Clock::now()) < break_ends_) cpu_relax();
    return claim(chunk, 1);
  }

  /// Claims its next chunk. False if the shift is over.
  bool next(Chunk& chunk) noexcept {
    if (period_ == Duration::zero()) return walk_.next(chunk);
    const auto now = Clock::now();
    const bool is_first = grains_claimed_ == 0;
    if (!is_first) grain_time_ = std::max((now - claimed_at_) / grains_claimed_, Duration{1});
    claimed_at_ = now;

    const auto tick = now - margin - (now - margin).time_since_epoch() % period_ + period_;
    // Half of what would fit, as the next items may be slower than the last.
    const auto fitting = (tick - margin - now) / (2 * grain_time_);
    if (fitting > 0) return claim(chunk, is_first ? 1 : static_cast<std::size_t>(fitting));
    if (grain_time_ > longest_grain_to_hold_back) return claim(chunk, 1);
    is_on_break_ = walk_.is_any_left();
    break_ends_ = tick + margin;
    return false;
  }

  /// Whether the last shift ended for a tick, with items left.
  [[nodiscard]] bool is_on_break() const noexcept { return is_on_break_; }

  std::size_t abandon() noexcept { return walk_.abandon(); }

 private:
  // How far from its time a tick's interrupt may come.
  static constexpr Duration margin = std::chrono::microseconds{10};
  // A break is up to twice as long, and is taken whether or not anybody wants the CPU.
  static constexpr Duration longest_grain_to_hold_back = std::chrono::microseconds{50};

  // A grain here is the plan's smallest chunk, as a single item may be too quick to time.
  bool claim(Chunk& chunk, std::size_t most_grains) noexcept {
    const std::size_t size = plan_->smallest;
    if (!walk_.next(chunk, std::min(most_grains, plan_->largest / size) * size)) return false;
    const std::size_t grains = (chunk.end - chunk.begin - 1) / (size * plan_->grain) + 1;
    grains_claimed_ = static_cast<typename Clock::rep>(grains);
    return true;
  }

  Stripes::Walk walk_;
  const LoopPlan* plan_;
  Duration period_;
  Duration grain_time_ = margin / 2;  // a guess, until the first grain has been timed
  typename Clock::rep grains_claimed_ = 0;
  typename Clock::time_point claimed_at_;
  typename Clock::time_point break_ends_;
  bool is_on_break_ = false;
};

}  // namespace takt::detail
