#pragma once

#include "takt/detail/push_macros.hpp"

#include <utility>

#include "takt/executor.hpp"
#include "takt/scheduler.hpp"

namespace takt {

namespace detail {
TAKT_API Node* launch_blocking(Runtime& runtime, Label label, Body body);
}  // namespace detail

/// Starts `fn` at once, on a thread that is not one of the workers. It suits work that blocks for
/// long, and libraries whose tasks wait for each other, since any number of these run together.
///
/// The threads are reused, follow the workers' placement, and end once they are idle. The task
/// counts as running from the start, so `Task::cancel` only asks it to stop.
/// @throws Error if `Config::max_blocking` tasks are running, or the OS refuses a thread.
template <Launchable F>
Task<detail::ResultOf<F>> launch_blocking(Scheduler& scheduler, TaskOptions options, F&& fn,
                                          detail::Site site = detail::Site::current()) {
  using Result = detail::ResultOf<F>;
  return detail::Access::adopt_new<Task<Result>, Result>(
      detail::launch_blocking(detail::Access::impl(scheduler), {options, site},
                              detail::body_of<Result>(detail::as_object(std::forward<F>(fn)))));
}
/// @overload
template <Launchable F>
Task<detail::ResultOf<F>> launch_blocking(Scheduler& scheduler, F&& fn,
                                          detail::Site site = detail::Site::current()) {
  return launch_blocking(scheduler, TaskOptions{}, std::forward<F>(fn), site);
}

}  // namespace takt

#include "takt/detail/pop_macros.hpp"
