#pragma once

#include "base/atomic.hpp"
#include "sync/backoff.hpp"

namespace takt::detail {

/// A one-byte lock for short sections that are seldom contended.
class SpinLock {
 public:
  void lock() noexcept {
    Backoff backoff;
    while (locked_.exchange(true, acquire)) {  // pairs with `unlock`
      while (locked_.load(relaxed)) backoff.pause();
    }
  }

  void unlock() noexcept { locked_.store(false, release); }  // pairs with `lock`

 private:
  Atomic<bool> locked_{false};
};

}  // namespace takt::detail
