#include "takt/named_thread.hpp"

#include <concepts>
#include <functional>

#include "c/arguments.hpp"
#include "c/call.hpp"
#include "c/handles.hpp"
#include "c/last_error.hpp"
#include "c/launch.hpp"
#include "takt/takt.h"

namespace takt::c {
namespace {

std::function<void()> hook_of(takt_fn fn, void* data) {
  if (fn == nullptr) return {};
  return [fn, data] { fn(data); };
}

// For a function that has no other argument to check.
takt_result with_thread(const char* function, takt_thread* thread,
                        std::invocable<NamedThread&> auto work) noexcept {
  Call call{function};
  call.require(thread, "thread");
  return call.run([&] { return std::invoke(work, *thread_at(thread)); });
}

}  // namespace
}  // namespace takt::c

namespace c = takt::c;

takt_result takt_thread_create(takt_scheduler* scheduler, const char* name,
                               const takt_thread_options* options, takt_thread** thread) {
  c::Call call{__func__};
  call.require(scheduler, "scheduler");
  call.require(name, "name");
  call.require(thread, "thread");
  const takt_thread_options given = call.read(options);
  const auto os_priority = c::read_thread_priority(call, given.os_priority, "os_priority");
  return call.make(thread, [&] {
    takt::NamedThreadOptions settings{.fallback = c::thread_at(given.fallback),
                                      .os_priority = os_priority};
    settings.on_wake = c::hook_of(given.on_wake, given.data);
    settings.on_start = c::hook_of(given.on_start, given.data);
    return reinterpret_cast<takt_thread*>(
        new takt::NamedThread(*c::scheduler_at(scheduler), name, std::move(settings)));
  });
}

void takt_thread_destroy(takt_thread* thread) { delete c::thread_at(thread); }

takt_result takt_thread_attach(takt_thread* thread) {
  return c::with_thread(__func__, thread, &takt::NamedThread::attach);
}

takt_result takt_thread_detach(takt_thread* thread) {
  return c::with_thread(__func__, thread, &takt::NamedThread::detach);
}

takt_result takt_thread_start(takt_thread* thread) {
  return c::with_thread(__func__, thread, &takt::NamedThread::start);
}

takt_result takt_thread_stop(takt_thread* thread) {
  return c::with_thread(__func__, thread, &takt::NamedThread::stop);
}

takt_result takt_thread_launch(takt_thread* thread, const takt_task_options* options,
                               takt_task* const* after, size_t after_count, takt_fn fn, void* data,
                               takt_task** task) {
  c::Call call{__func__};
  call.require(thread, "thread");
  return c::launch(call, c::thread_at(thread), options, after, after_count, fn, data, task);
}

takt_result takt_thread_fence(takt_thread* thread, takt_task** task) {
  c::Call call{__func__};
  call.require(thread, "thread");
  call.require(task, "task");
  return call.make(task, [&] { return c::hand_over(c::thread_at(thread)->fence()); });
}

takt_result takt_thread_pump(takt_thread* thread, int64_t budget_ns, size_t* ran, int* more) {
  takt::PumpResult done;
  const takt_result result = c::with_thread(__func__, thread, [&](takt::NamedThread& named) {
    done = named.pump({.budget = c::duration_of(budget_ns)});
  });
  if (ran != nullptr) *ran = done.ran;
  if (more != nullptr) *more = done.more ? 1 : 0;
  return result;
}

takt_result takt_thread_run(takt_thread* thread) {
  return c::with_thread(__func__, thread, &takt::NamedThread::run);
}

takt_result takt_thread_request_return(takt_thread* thread) {
  return c::with_thread(__func__, thread, &takt::NamedThread::request_return);
}

takt_result takt_thread_run_until(takt_thread* thread, takt_task* task) {
  const c::Borrowed handle{task};
  return c::with_thread(__func__, thread, [&](takt::NamedThread& named) {
    return c::report_status(*handle, named.run_until(*handle));
  });
}

int takt_thread_is_current(takt_thread* thread) {
  return thread != nullptr && c::thread_at(thread)->is_current() ? 1 : 0;
}
