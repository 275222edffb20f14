#pragma once

#include <cstddef>
#include <utility>

#include "base/cpu.hpp"
#include "c/arguments.hpp"
#include "c/call.hpp"
#include "c/callback.hpp"
#include "c/handles.hpp"
#include "takt/executor.hpp"

namespace takt::c {

/// Launches `fn`, or posts it if its handle is not wanted.
template <TaskBody F>
TAKT_FAST_PATH takt_task* submit(Executor& executor, TaskOptions options, const After& after,
                                 F&& fn, bool is_wanted) {
  if (is_wanted)
    return hand_over(executor.launch(options, after, std::forward<F>(fn), unknown_site));
  if (after.size() == 0) {
    executor.post(options, std::forward<F>(fn), unknown_site);
  } else {
    executor.post(options, after, std::forward<F>(fn), unknown_site);
  }
  return nullptr;
}

/// The rest of a launch in the pool or on a named thread, once `executor` has been checked.
TAKT_FAST_PATH takt_result launch(Call& call, Executor* executor, const takt_task_options* options,
                                  takt_task* const* after, std::size_t after_count, takt_fn fn,
                                  void* data, takt_task** task) noexcept {
  const takt_task_options& given = call.read(options);
  const TaskOptions settings{given.name, read_priority(call, given.priority)};
  call.require(fn, "fn");
  const After prerequisites{call.array(after, after_count, "after")};
  const auto submit_body = [&](auto body) {
    return call.make(task, [&] {
      return submit(*executor, settings, prerequisites, std::move(body), task != nullptr);
    });
  };
  // Most tasks have nothing to release, and then need a word less and no destructor.
  if (given.release == nullptr) return submit_body([fn, data] { fn(data); });
  return submit_body(Callback{fn, data, given.release});
}

}  // namespace takt::c
