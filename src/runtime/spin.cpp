#include "runtime/spin.hpp"

#include <chrono>

#include "runtime/runtime.hpp"
#include "sync/cpu.hpp"

namespace takt::detail {
namespace {

// Reading the clock costs about as much as a turn, and delays noticing work by as much.
constexpr unsigned turns_per_clock_reading = 8;

// The thread that this one waits for may need this very CPU. Yielding sooner lets it have it
// sooner, and makes this one blind to new work for a larger share of the time.
constexpr std::chrono::microseconds yield_interval{10};

}  // namespace

bool Spin::pause() noexcept {
  if (turns_ % turns_per_clock_reading == 0) {
    const os::Deadline now = os::Clock::now();
    if (turns_ == 0) began_ = yielded_ = now;
    if (now - began_ >= runtime_->spin().nanoseconds() || runtime_->is_stopping()) return false;
    if (now - yielded_ >= yield_interval || runtime_->usable_cpus() == 1) {
      os::yield();
      yielded_ = now;
    }
  }
  ++turns_;
  cpu_relax();
  return true;
}

}  // namespace takt::detail
