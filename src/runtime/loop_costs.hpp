#pragma once

#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>

namespace takt::detail {

/// What an item cost in each of the loops that one thread has called lately, by the loop's body.
class LoopCosts {
 public:
  using Time = std::chrono::duration<double, std::nano>;

  /// How long `items` would take on one thread. A loop that it does not know takes for ever.
  [[nodiscard]] Time predict(std::uintptr_t body, std::size_t items) const noexcept {
    const Entry& entry = entries_[place_of(body)];
    return entry.body == body ? entry.each * static_cast<double>(items) : Time::max();
  }

  void note(std::uintptr_t body, std::size_t items, Time time) noexcept {
    entries_[place_of(body)] = {body, time / static_cast<double>(items)};
  }

 private:
  struct Entry {
    std::uintptr_t body = 0;
    Time each{};
  };

  // Loops that share a place forget each other, and so are offered to the workers every time.
  static constexpr std::size_t places = 61;
  static std::size_t place_of(std::uintptr_t body) noexcept { return body % places; }

  std::array<Entry, places> entries_{};
};

}  // namespace takt::detail
