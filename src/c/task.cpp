#include "takt/task.hpp"

#include <utility>

#include "c/arguments.hpp"
#include "c/call.hpp"
#include "c/handles.hpp"
#include "c/last_error.hpp"
#include "c/launch.hpp"
#include "takt/delay.hpp"
#include "takt/launch_blocking.hpp"
#include "takt/takt.h"
#include "task/node.hpp"

namespace c = takt::c;

takt_result takt_launch(takt_scheduler* scheduler, const takt_task_options* options,
                        takt_task* const* after, size_t after_count, takt_fn fn, void* data,
                        takt_task** task) {
  c::Call call{__func__};
  call.require(scheduler, "scheduler");
  return c::launch(call, c::scheduler_at(scheduler), options, after, after_count, fn, data, task);
}

takt_result takt_launch_blocking(takt_scheduler* scheduler, const takt_task_options* options,
                                 takt_fn fn, void* data, takt_task** task) {
  c::Call call{__func__};
  call.require(scheduler, "scheduler");
  c::NewTask given = c::read_task(call, options, fn, data);
  return call.make(task, [&] {
    return c::hand_over(takt::launch_blocking(*c::scheduler_at(scheduler), given.options,
                                              std::move(given.fn), c::unknown_site),
                        task != nullptr);
  });
}

takt_result takt_delay(takt_scheduler* scheduler, int64_t time_ns, takt_task** task) {
  c::Call call{__func__};
  call.require(scheduler, "scheduler");
  call.require(task, "task");
  return call.make(task, [&] {
    return c::hand_over(takt::delay(*c::scheduler_at(scheduler), c::duration_of(time_ns)));
  });
}

takt_result takt_when_all(takt_scheduler* scheduler, takt_task* const* tasks, size_t count,
                          takt_task** task) {
  c::Call call{__func__};
  call.require(scheduler, "scheduler");
  call.require(task, "task");
  const c::After all{call.array(tasks, count, "tasks")};
  return call.make(task, [&] {
    return c::handle_to(
        takt::detail::when_all(c::runtime_at(scheduler), takt::detail::NodeList::of(all)));
  });
}

takt_result takt_when_any(takt_scheduler* scheduler, takt_task* const* tasks, size_t count,
                          takt_task** task) {
  c::Call call{__func__};
  call.require(scheduler, "scheduler");
  call.require(task, "task");
  call.check(count != 0, "count", "is 0, so no task can be the first");
  const c::After all{call.array(tasks, count, "tasks")};
  return call.make(task, [&] {
    return c::handle_to(
        takt::detail::when_any(c::runtime_at(scheduler), takt::detail::NodeList::of(all)));
  });
}

takt_result takt_when_any_index(takt_task* any, size_t* index) {
  c::Call call{__func__};
  takt::detail::Node* const node = c::node_at(any);
  call.check(node != nullptr && node->kind() == takt::detail::Job::Kind::first_of, "any",
             "is not from takt_when_any");
  call.require(index, "index");
  return call.run([&] {
    const takt_result result = takt_task_wait(any);
    if (result == TAKT_OK) *index = takt::detail::stored<size_t>(node->storage());
    return result;
  });
}

takt_task* takt_task_retain(takt_task* task) {
  if (task != nullptr) takt::detail::copy_handle(*c::node_at(task));
  return task;
}

void takt_task_release(takt_task* task) {
  if (task != nullptr) takt::detail::drop_handle(*c::node_at(task));
}

takt_result takt_task_status(takt_task* task) {
  const c::Borrowed handle{task};
  return c::report_status(*handle, handle->status());
}

takt_result takt_task_wait(takt_task* task) {
  const c::Borrowed handle{task};
  return c::Call{__func__}.run([&] { return c::report_status(*handle, handle->wait()); });
}

takt_result takt_task_wait_for(takt_task* task, int64_t timeout_ns) {
  const c::Borrowed handle{task};
  return c::Call{__func__}.run(
      [&] { return c::report_status(*handle, handle->wait_for(c::duration_of(timeout_ns))); });
}

takt_result takt_task_cancel(takt_task* task) {
  return c::Call{__func__}.run([&] { c::Borrowed(task)->cancel(); });
}

takt_result takt_task_set_priority(takt_task* task, takt_priority priority) {
  c::Call call{__func__};
  const takt::Priority given = c::read_priority(call, priority);
  return call.run([&] { c::Borrowed(task)->set_priority(given); });
}
