#include "takt/this_task.hpp"

#include "base/errors.hpp"
#include "c/call.hpp"
#include "c/handles.hpp"
#include "core/activation.hpp"
#include "core/runtime.hpp"
#include "takt/blocking_scope.hpp"
#include "takt/promise.hpp"
#include "takt/takt.h"
#include "thread/context_table.hpp"

namespace takt::c {
namespace {

// C cannot throw, but a task also fails if one of its children does.
void fail_this_task(const char* message) {
  const detail::Context* const context = detail::this_thread.present;
  if (context == nullptr || context->activation == nullptr ||
      context->activation->task() == nullptr)
    detail::raise("takt_this_task_fail was called outside any task");
  Promise<> child{*context->runtime.services().scheduler, {.name = "failure"}};
  child.set_exception(detail::make_error(message));
  this_task::complete_after(child.task());
}

}  // namespace
}  // namespace takt::c

namespace c = takt::c;

int takt_this_task_cancelled() { return takt::this_task::cancelled() ? 1 : 0; }

int takt_this_task_should_yield() { return takt::this_task::should_yield() ? 1 : 0; }

takt_result takt_this_task_complete_after(takt_task* child) {
  return c::Call{__func__}.run([&] { takt::this_task::complete_after(*c::Borrowed{child}); });
}

takt_result takt_this_task_fail(const char* message) {
  c::Call call{__func__};
  call.require(message, "message");
  return call.run([&] { c::fail_this_task(message); });
}

takt_result takt_call_blocking(takt_fn fn, void* data) {
  c::Call call{__func__};
  call.require(fn, "fn");
  return call.run([&] {
    const takt::BlockingScope blocking;
    fn(data);
  });
}
