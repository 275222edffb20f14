#pragma once

#include <chrono>

#include "base/ticks.hpp"
#include "os/os.hpp"

namespace takt::detail {

/// Both clocks at one moment.
struct Moment {
  Ticks count = 0;
  os::Deadline time;

  /// The closest of a few tries, as the thread may lose its CPU between the readings.
  static Moment now() noexcept {
    Moment best;
    Ticks closest = ~Ticks{0};
    for (int tries = 0; tries < 3; ++tries) {
      const Ticks before = ticks();
      const os::Deadline time = os::Clock::now();
      if (const Ticks gap = ticks() - before; gap < closest) {
        closest = gap;
        best = {before + gap / 2, time};
      }
    }
    return best;
  }
};

/// Turns ticks into time, at the rate that they have had from `first` until now.
class TickRate {
 public:
  explicit TickRate(Moment first) noexcept {
    const Moment last = Moment::now();
    if (last.count > first.count)
      each_ = Time{last.time - first.time} / static_cast<double>(last.count - first.count);
  }

  [[nodiscard]] std::chrono::nanoseconds operator()(Ticks count) const noexcept {
    return std::chrono::duration_cast<std::chrono::nanoseconds>(each_ * static_cast<double>(count));
  }

 private:
  using Time = std::chrono::duration<double, std::nano>;
  Time each_{};
};

}  // namespace takt::detail
