#pragma once

#include <cstddef>
#include <utility>

#include "base/cpu.hpp"
#include "c/arguments.hpp"
#include "c/call.hpp"
#include "c/handles.hpp"
#include "takt/executor.hpp"

namespace takt::c {

/// The rest of a launch in the pool or on a named thread, once `executor` has been checked. A task
/// whose handle is not wanted is posted.
TAKT_FAST_PATH takt_result launch(Call& call, Executor* executor, const takt_task_options* options,
                                  takt_task* const* after, std::size_t after_count, takt_fn fn,
                                  void* data, takt_task** task) noexcept {
  NewTask given = read_task(call, options, fn, data);
  const After prerequisites{call.array(after, after_count, "after")};
  return call.make(task, [&]() -> takt_task* {
    if (task != nullptr) {
      return hand_over(
          executor->launch(given.options, prerequisites, std::move(given.fn), unknown_site));
    }
    if (after_count == 0) {
      executor->post(given.options, std::move(given.fn), unknown_site);
    } else {
      executor->post(given.options, prerequisites, std::move(given.fn), unknown_site);
    }
    return nullptr;
  });
}

}  // namespace takt::c
