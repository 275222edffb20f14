#pragma once

#include "base/cpu.hpp"
#include "base/tuning.hpp"
#include "os/os.hpp"
#include "os/realtime.hpp"

namespace takt::detail {

/// Waits for another thread to finish a step of a few instructions. It spins at first, and then
/// yields, since that thread may have lost its CPU to the caller.
class Backoff {
 public:
  void pause() noexcept {
    if (spins_ < tuning::backoff_spins ||
        (os::is_realtime_thread() && spins_ < tuning::realtime_backoff_spins)) {
      ++spins_;
      cpu_relax();
    } else {
      os::yield_to_any_priority();
    }
  }

 private:
  int spins_ = 0;
};

}  // namespace takt::detail
