#pragma once

#include "base/cpu.hpp"
#include "os/os.hpp"

namespace takt::detail {

/// Waits for another thread to finish a step of a few instructions.
class Backoff {
 public:
  void pause() noexcept {
    if (turns_ < turns_before_yield) {
      ++turns_;
      cpu_relax();
    } else {
      os::yield_to_any_priority();
    }
  }

 private:
  // A thread that takes longer than this has lost its CPU, perhaps to us.
  static constexpr int turns_before_yield = 64;
  int turns_ = 0;
};

}  // namespace takt::detail
