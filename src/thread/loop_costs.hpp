#pragma once

#include <algorithm>
#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <limits>

#include "base/ticks.hpp"

namespace takt::detail {

/// What an item cost in each of the loops that one thread has called lately, by the loop's body.
class LoopCosts {
 public:
  static constexpr double unknown = std::numeric_limits<double>::max();

  /// How many ticks `items` would take on one thread. It goes by the faster of the last two calls,
  /// since an interrupt can make any one of them look long.
  [[nodiscard]] double predict(std::uintptr_t body, std::size_t items) const noexcept {
    const Entry& entry = entries_[place_of(body)];
    if (entry.body != body) return unknown;
    return static_cast<double>(std::min(entry.last, entry.before_last)) *
           static_cast<double>(items);
  }

  void note(std::uintptr_t body, std::size_t items, Ticks time) noexcept {
    Entry& entry = entries_[place_of(body)];
    const float each = static_cast<float>(time) / static_cast<float>(items);
    entry = {body, each, entry.body == body && time < longest_interrupt ? entry.last : each};
  }

 private:
  // A call that takes longer is believed at once.
  static constexpr Ticks longest_interrupt = roughly(std::chrono::microseconds{100});

  struct Entry {
    std::uintptr_t body = 0;
    float last = 0;
    float before_last = 0;
  };

  // Loops that share a place forget each other, and so are offered to the workers every time.
  static constexpr std::size_t places = 61;
  static std::size_t place_of(std::uintptr_t body) noexcept { return body % places; }

  std::array<Entry, places> entries_{};
};

}  // namespace takt::detail
