#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>

#include "sync/ticks.hpp"

namespace takt::detail {

/// What an item cost in each of the loops that one thread has called lately, by the loop's body.
class LoopCosts {
 public:
  static constexpr double unknown = std::numeric_limits<double>::max();

  /// How many ticks `items` would take on one thread.
  [[nodiscard]] double predict(std::uintptr_t body, std::size_t items) const noexcept {
    const Entry& entry = entries_[place_of(body)];
    return entry.body == body ? entry.each * static_cast<double>(items) : unknown;
  }

  void note(std::uintptr_t body, std::size_t items, Ticks time) noexcept {
    entries_[place_of(body)] = {body, static_cast<double>(time) / static_cast<double>(items)};
  }

 private:
  struct Entry {
    std::uintptr_t body = 0;
    double each = 0;
  };

  // Loops that share a place forget each other, and so are offered to the workers every time.
  static constexpr std::size_t places = 61;
  static std::size_t place_of(std::uintptr_t body) noexcept { return body % places; }

  std::array<Entry, places> entries_{};
};

}  // namespace takt::detail
