#pragma once

#include <cstdint>

#include "base/atomic.hpp"
#include "base/cpu.hpp"
#include "sync/backoff.hpp"

namespace takt::detail {

/// Lets threads visit an object that another thread may be about to destroy. The gate itself must
/// outlive both.
class alignas(cache_line) Gate {
 public:
  /// False once the gate is shut. After true, call `leave`.
  [[nodiscard]] bool enter() noexcept {
    if ((word_.fetch_add(one_visitor, acquire) & is_shut) == 0) return true;  // pairs with `shut`
    leave();
    return false;
  }

  void leave() noexcept { word_.fetch_sub(one_visitor, release); }  // pairs with `shut`

  /// Refuses new visitors, and waits for the present ones, who must be on their way out.
  void shut() noexcept {
    word_.fetch_or(is_shut, release);                                        // pairs with `enter`
    for (Backoff backoff; word_.load(acquire) != is_shut;) backoff.pause();  // pairs with `leave`
  }

  /// Undoes `shut`, for a new object in the old one's place.
  void reopen() noexcept { word_.fetch_and(~is_shut, release); }  // pairs with `enter`

 private:
  static constexpr std::uint32_t is_shut = 1;
  static constexpr std::uint32_t one_visitor = 2;

  Atomic<std::uint32_t> word_{0};
};

}  // namespace takt::detail
