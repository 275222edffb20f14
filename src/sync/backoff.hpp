#pragma once

#include <algorithm>

#include "base/cpu.hpp"
#include "base/tuning.hpp"
#include "os/os.hpp"
#include "os/realtime.hpp"

namespace takt::detail {

/// Waits for another thread to finish a step of a few instructions. It spins at first, and then
/// yields, since that thread may have lost its CPU to the caller. Each pause is longer than the
/// last, so that many waiting threads do not keep a cache line from the one that they wait for.
class Backoff {
 public:
  void pause() noexcept {
    if (spins_ >=
        (os::is_realtime_thread() ? tuning::realtime_backoff_spins : tuning::backoff_spins))
      return os::yield_to_any_priority();
    for (const int end = spins_ + std::min(spins_ + 1, tuning::longest_backoff_step); spins_ < end;
         ++spins_)
      cpu_relax();
  }

 private:
  int spins_ = 0;
};

}  // namespace takt::detail
