#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>

namespace takt::detail {

/// The most that was in use of something during the last two trim periods. One period would not do:
/// after a pause in the program, a whole period may have seen no frame.
class RecentPeak {
 public:
  void note(std::size_t in_use) noexcept { current_ = std::max(current_, in_use); }

  /// Begins a new period, and returns the peak of the two before it.
  [[nodiscard]] std::size_t end_period(std::size_t in_use) noexcept {
    note(in_use);
    const std::size_t last = std::exchange(current_, in_use);
    return std::max(last, std::exchange(previous_, last));
  }

 private:
  std::size_t current_ = 0;
  std::size_t previous_ = 0;
};

}  // namespace takt::detail
