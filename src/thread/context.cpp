#include "thread/context.hpp"

#include <mutex>

#include "core/runtime.hpp"

namespace takt::detail {

void Context::park(os::Deadline deadline, std::invocable auto on_asleep) noexcept {
  parker.park(deadline, [&] {
    on_asleep();
    runtime.schedule().step_aside(participant);
  });
  if (participant == nullptr) return;
  runtime.schedule().await(participant);
  // Whether this park has used up a second `unpark` would depend on how soon the thread woke.
  parker.park(os::Deadline{}, [] {});
}

void Context::park() noexcept {
  park(os::never, [] {});
}

void Context::sleep(os::Deadline deadline) noexcept {
  if (runtime.is_stopping() && runtime.shutdown().resolve_quiescence(*this)) return;
  heap.flush();
  bool slept = false;
  park(deadline, [&] {
    slept = true;
    runtime.shutdown().note_idle(*this);
  });
  if (slept) counters.wake_ups.add();
}

TAKT_SLOW_PATH void Context::yield_to_schedule() noexcept { runtime.schedule().pass(participant); }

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
