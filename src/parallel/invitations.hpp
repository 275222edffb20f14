#pragma once

#include <algorithm>
#include <cstddef>

#include "base/atomic.hpp"

namespace takt::detail {

/// How many more threads a loop may invite. Each thread that joins in invites a few of them, so a
/// wide loop spreads in logarithmic time, and never has more threads than slots.
///
/// Relaxed: it only divides a number. The push of an invitation publishes the loop.
class Invitations {
 public:
  static constexpr std::size_t most_at_once = 2;

  explicit Invitations(std::size_t count = 0) noexcept : left_(count) {}

  void add(std::size_t count) noexcept { left_.fetch_add(count, relaxed); }

  /// How many invitations the calling thread should send now.
  [[nodiscard]] std::size_t take() noexcept {
    std::size_t left = left_.load(relaxed);
    while (left != 0 &&
           !left_.compare_exchange_weak(left, left - std::min(left, most_at_once), relaxed)) {
    }
    return std::min(left, most_at_once);
  }

 private:
  Atomic<std::size_t> left_;
};

}  // namespace takt::detail
