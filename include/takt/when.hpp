#pragma once

#include "takt/detail/push_macros.hpp"

#include <cstddef>
#include <utility>

#include "takt/after.hpp"
#include "takt/scheduler.hpp"
#include "takt/task.hpp"

namespace takt {

/// A task that ends when all of `tasks` have, and fails or is cancelled if one of them is.
/// Takes what `after` takes.
template <class... Tasks>
  requires requires(Tasks&... tasks) { after(tasks...); }
Task<> when_all(Scheduler& scheduler, Tasks&&... tasks) {
  return detail::Access::adopt<Task<>>(detail::when_all(
      detail::Access::impl(scheduler), detail::NodeList::of(after(std::forward<Tasks>(tasks)...))));
}

/// A task that gives the index of the first of `tasks` to end, however it ended. The others go on.
/// A wait for it leaves the tasks to the workers, so with a `delay` among them it is a time-out.
/// Takes what `after` takes.
/// @throws Error if there are no tasks.
template <class... Tasks>
  requires requires(Tasks&... tasks) { after(tasks...); }
Task<std::size_t> when_any(Scheduler& scheduler, Tasks&&... tasks) {
  return detail::Access::adopt<Task<std::size_t>>(detail::when_any(
      detail::Access::impl(scheduler), detail::NodeList::of(after(std::forward<Tasks>(tasks)...))));
}

}  // namespace takt

#include "takt/detail/pop_macros.hpp"
