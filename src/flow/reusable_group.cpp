#include "flow/reusable_group.hpp"

#include <exception>

#include "base/errors.hpp"
#include "core/entry_scope.hpp"
#include "core/runtime.hpp"
#include "flow/own_task.hpp"
#include "wait/wait.hpp"

namespace takt::detail {

Group::Outcome ReusableGroup::wait(const WaitOptions& options) {
  bool gave_up = false;
  if (!is_idle()) {
    Context& context = runtime().context();
    if (this_thread.is_exiting) [[unlikely]] {  // the group may need the task that is exiting
      runtime().hooks().settle_for_exit();
      if (!is_idle()) return {.status = Status::cancelled, .escaped = nullptr, .failure = nullptr};
    }
    const EntryScope entry{context};
    set_awaited(true);
    const OnExit no_longer{[this] { set_awaited(false); }};
    gave_up = wait_for_group(context, *this, options) == WaitEnd::gave_up;
  }
  if (gave_up || is_cancelled()) [[unlikely]] {
    note(Status::cancelled);
    set_cancelled(gave_up);
  }
  Outcome outcome = take_outcome();
  if (outcome.escaped && runtime().shutdown().absorbs(outcome.escaped)) [[unlikely]] {
    outcome.escaped = nullptr;
    if (!outcome.failure) outcome.status = Status::cancelled;
  }
  return outcome;
}

void ReusableGroup::finished(Context& /*context*/) noexcept {
  notify_any_waiters(node());
  if (!is_orphan_.load(seq_cst)) return;
  if (const std::exception_ptr escaped = take_outcome().escaped) runtime().report(escaped);
}

bool ReusableGroup::leave_to_own_tasks() noexcept {
  Context* const context = runtime().contexts().find();
  if (context == nullptr || !is_inside_task_of(*context, *this)) return false;
  is_orphan_.store(true, seq_cst);
  node().release(&context->heap);
  return true;
}

void ReusableGroup::wait_and_release() noexcept {
  if (!is_idle()) {
    if (runtime().contexts().in_forked_child()) return;
    if (this_thread.is_exiting) return runtime().hooks().settle_for_exit();
    if (leave_to_own_tasks()) return;
  }
  Outcome outcome;
  const auto wait_to_end = [&] { outcome = wait({.in_destructor = true}); };
  if (const std::exception_ptr cycle = guarded([&] { retry_without_memory(wait_to_end); })) {
    // A `complete_after` child becomes part of its parent only when the parent's body has returned.
    if (leave_to_own_tasks()) return;
    rethrow_if(cycle);
  }
  if (outcome.escaped && std::uncaught_exceptions() == 0) {
    runtime().report(outcome.escaped);
  } else if (outcome.escaped) {
    runtime().log(LogLevel::warning, "a group was destroyed by one exception, and drops another: " +
                                         describe(outcome.escaped));
  }
  node().release(runtime().contexts().heap_if_any());
}

}  // namespace takt::detail
