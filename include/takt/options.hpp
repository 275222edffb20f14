#pragma once

#include "takt/detail/push_macros.hpp"

#include <chrono>
#include <cstdint>

namespace takt {

/// How urgent a task is. Queued work of a higher priority starts first.
enum class Priority : std::uint8_t {
  high,        ///< Overtakes queued normal work, in the pool and on named threads.
  normal,      ///< The default.
  background,  ///< Runs when nothing else is queued, and never on every worker at once.
};

/// What `launch` and `post` may be told about a task.
struct TaskOptions {
  /// Shown in errors and reports. Must last until the task has ended, or its graph is destroyed.
  const char* name = nullptr;
  /// Less urgent prerequisites are raised to it. On a named thread, `background` means `normal`.
  Priority priority = Priority::normal;
};

/// A span of time. Converts from any `std::chrono::duration`, and saturates instead of overflowing.
class Duration {
 public:
  /// No time at all.
  constexpr Duration() = default;

  /// Rounds `span` up to whole nanoseconds. A negative span means zero.
  template <class Rep, class Period>
  constexpr Duration(std::chrono::duration<Rep, Period> span) noexcept {  // NOLINT(*-explicit-*)
    if (std::chrono::duration<double>(span) >= longest) {
      span_ = longest;
    } else if (span > span.zero()) {
      span_ = std::chrono::ceil<std::chrono::nanoseconds>(span);
    }
  }

  /// A span that never ends.
  static constexpr Duration forever() noexcept { return longest; }

  /// The span as a standard duration.
  [[nodiscard]] constexpr std::chrono::nanoseconds nanoseconds() const noexcept { return span_; }

  /// Whether two spans are equally long.
  friend constexpr bool operator==(Duration, Duration) = default;

 private:
  // A century: adding it to a clock's reading cannot overflow.
  static constexpr std::chrono::hours longest{24 * 365 * 100};
  std::chrono::nanoseconds span_{};
};

}  // namespace takt

#include "takt/detail/pop_macros.hpp"
