#include "runtime/context.hpp"

#include <mutex>

#include "runtime/runtime.hpp"

namespace takt::detail {

void Context::sleep(os::Deadline deadline) noexcept {
  if (runtime.is_stopping() && runtime.shutdown().break_standstill(*this)) return;
  heap.flush();
  parker.park(deadline, [this] { runtime.shutdown().note_lull(*this); });
}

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
