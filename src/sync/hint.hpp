#pragma once

#include <concepts>
#include <cstdint>

#include "base/atomic.hpp"
#include "base/cpu.hpp"

namespace takt::detail {

/// One flag that says whether any of many queues may hold an item, so that a consumer need not look
/// at them all. It is never down while an item is queued whose producer has called `raise`.
/// Producers do not write to it while it is up.
///
/// Every operation is relaxed: the fence before `raise` pairs with the one in `lower_if`.
class alignas(cache_line) Hint {
 public:
  [[nodiscard]] bool is_up() const noexcept { return word_.load(relaxed) != down; }

  /// Call it after publishing an item and a `full_fence`. Returns whether it had to write.
  bool raise() noexcept {
    if (word_.load(relaxed) == up) return false;
    word_.store(up, relaxed);
    return true;
  }

  /// Lowers the flag if `all_empty()`, and nobody raises it meanwhile. `caller` tells this thread
  /// from others that may be trying the same.
  void lower_if(std::uint32_t caller, std::predicate auto all_empty) noexcept {
    std::uint32_t seen = up;
    const std::uint32_t checking = up + 1 + caller;
    if (!word_.compare_exchange_strong(seen, checking, relaxed)) return;
    full_fence();
    seen = checking;
    word_.compare_exchange_strong(seen, all_empty() ? down : up, relaxed);
  }

 private:
  static constexpr std::uint32_t down = 0;
  static constexpr std::uint32_t up = 1;

  Atomic<std::uint32_t> word_{down};
};

}  // namespace takt::detail
