#pragma once

#include <coroutine>

#include "takt/task.hpp"

namespace takt::detail {

/// One `co_await` of a task by a *guest*: a coroutine that is not takt's own. takt cannot destroy a
/// guest, so it resumes one that it has to cancel, and the `co_await` throws.
class GuestAwait {
 public:
  GuestAwait() = default;
  /// Only before `suspend`.
  GuestAwait(GuestAwait&& /*other*/) noexcept {}
  GuestAwait& operator=(GuestAwait&&) = delete;
  /// The guest's owner may destroy it while it is suspended.
  ~GuestAwait() {
    if (Access::node(step_) != nullptr) call_off();
  }

  /// False if `task` has ended. Otherwise the guest may be resumed before this returns.
  TAKT_API bool suspend(std::coroutine_handle<> guest, const Task<>& task, Site site);
  /// @throws Cancelled if the guest could not be resumed where it belongs.
  void check() const {
    if (was_refused_) refuse();
  }

 private:
  class Step;

  TAKT_API void call_off() noexcept;
  [[noreturn]] TAKT_API static void refuse();

  std::coroutine_handle<> guest_;
  Task<> step_;  // the task that will resume it
  bool was_refused_ = false;
};

}  // namespace takt::detail
