#pragma once

#include <algorithm>

#include "base/tuning.hpp"
#include "os/os.hpp"

namespace takt::detail {

/// How long an idle real-time worker may still spin. Only sleep renews it, so however jobs and
/// frames arrive, spinning neither keeps the worker from ever sleeping nor takes most of its idle
/// time.
class SpinAllowance {
 public:
  /// False once it is used up.
  [[nodiscard]] bool spend(os::Clock::duration spun) noexcept {
    left_ -= std::min(left_, spun);
    return left_ != os::Clock::duration::zero();
  }

  void renew(os::Clock::duration slept) noexcept {
    left_ = std::min<os::Clock::duration>(left_ + slept / tuning::sleep_per_realtime_spin,
                                          tuning::longest_realtime_spin);
  }

 private:
  os::Clock::duration left_{};
};

}  // namespace takt::detail
