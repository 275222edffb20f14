#pragma once

#include <algorithm>

#include "base/atomic.hpp"
#include "base/cpu.hpp"
#include "base/tuning.hpp"
#include "sync/backoff.hpp"

namespace takt::detail {

/// A one-byte lock for short sections that are seldom contended.
class SpinLock {
 public:
  void lock() noexcept {
    if (locked_.exchange(true, acquire)) [[unlikely]] {  // pairs with `unlock`
      await();
    }
  }

  void unlock() noexcept { locked_.store(false, release); }  // pairs with `lock`

 private:
  // Every waiting thread pounces as the lock is freed, and their tries hold up its next holder. So
  // a thread that loses such a race stays away for twice as long each time.
  TAKT_SLOW_PATH void await() noexcept {
    Backoff backoff;
    for (int away = tuning::longest_backoff_step;;
         away = std::min(2 * away, tuning::longest_lock_absence)) {
      while (locked_.load(relaxed)) backoff.pause();
      if (!locked_.exchange(true, acquire)) return;  // pairs with `unlock`
      for (int spin = 0; spin < away; ++spin) cpu_relax();
    }
  }

  Atomic<bool> locked_{false};
};

}  // namespace takt::detail
