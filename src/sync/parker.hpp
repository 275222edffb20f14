#pragma once

#include <concepts>
#include <cstdint>
#include <optional>

#include "base/atomic.hpp"
#include "os/os.hpp"
#include "os/realtime.hpp"

namespace takt::detail {

/// Where one thread sleeps. An `unpark` that comes first is kept, and ends the next `park` at once,
/// so a caller looks at its own condition again after every `park`.
class Parker {
 public:
  /// Sleeps until `unpark` or `deadline`. Calls `on_asleep` once others can see it asleep.
  /// False if it ended by the deadline.
  bool park(os::Deadline deadline, std::invocable auto on_asleep) noexcept {
    const std::uint32_t asleep = word_.fetch_add(parked, seq_cst) + parked;
    if ((asleep & notified) == 0) {
      on_asleep();
      while (word_.load(relaxed) == asleep &&
             (deadline == os::never || os::Clock::now() < deadline)) {
        os::wait_on(word_, asleep, deadline);
      }
    }
    return (word_.exchange((asleep & ~(parked | notified)) + one_park, seq_cst) & notified) != 0;
  }

  /// Any thread. What it wrote before is visible when the `park` that this ends has returned.
  void unpark() noexcept {
    const std::uint32_t before = word_.fetch_or(notified, seq_cst);
    if ((before & parked) == 0) return;
    // A real-time thread does not rely on an earlier caller, which may have been preempted here.
    if ((before & notified) == 0 || os::is_realtime_thread()) os::wake_one(word_);
  }

  /// Any thread. A number that differs for each `park`, or none if the owner is not asleep or has
  /// been told to wake.
  [[nodiscard]] std::optional<std::uint32_t> park_count() const noexcept {
    const std::uint32_t word = word_.load(seq_cst);
    if ((word & (parked | notified)) != parked) return std::nullopt;
    return word;
  }

 private:
  static constexpr std::uint32_t notified = 1;
  static constexpr std::uint32_t parked = 2;
  static constexpr std::uint32_t one_park = 4;

  Atomic<std::uint32_t> word_{0};
};

}  // namespace takt::detail
