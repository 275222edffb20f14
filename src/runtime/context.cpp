#include "runtime/context.hpp"

#include <mutex>

#include "runtime/runtime.hpp"

namespace takt::detail {

void Context::park(os::Deadline deadline, std::invocable auto on_asleep) noexcept {
  parker.park(deadline, [&] {
    on_asleep();
    runtime.turns().step_aside(player);
  });
  if (player == nullptr) return;
  runtime.turns().await(player);
  // Whether this park has used up a second `unpark` would depend on how soon the thread woke.
  parker.park(os::Deadline{}, [] {});
}

void Context::park() noexcept {
  park(os::never, [] {});
}

void Context::sleep(os::Deadline deadline) noexcept {
  if (runtime.is_stopping() && runtime.shutdown().break_standstill(*this)) return;
  heap.flush();
  bool slept = false;
  park(deadline, [&] {
    slept = true;
    runtime.shutdown().note_lull(*this);
  });
  if (slept) meter.wake_ups.add();
}

TAKT_SLOW_PATH void Context::pass_turn_slowly() noexcept { runtime.turns().pass(player); }

void Context::wake() noexcept {
  {
    const std::lock_guard lock{forward_lock_};
    if (forward_ != nullptr) forward_->unpark();
  }
  parker.unpark();
}

void Context::forward_wakes_to(Parker* other) noexcept {
  const std::lock_guard lock{forward_lock_};
  forward_ = other;
}

}  // namespace takt::detail
