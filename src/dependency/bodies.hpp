#pragma once

// A *body* is the user's code in a task. Events, timers and combinations have none, so they cannot
// be using the variables of a coroutine that awaits them.

#include "task/node.hpp"
#include "thread/context.hpp"

namespace takt::detail {

/// Whether `task` is a `when_all` or a `when_any`.
[[nodiscard]] inline bool is_combination(const Node& task) noexcept {
  return task.kind() == Job::Kind::all_of || task.kind() == Job::Kind::first_of;
}

/// Whether `task` has a body and has not ended, or is a combination, to any depth, with such a task
/// in it. Without memory to find out, it says true.
[[nodiscard]] bool has_pending_body(Node& task) noexcept;

/// Cancels `task` as soon as none of its prerequisites `has_pending_body`, which may be at once.
/// The caller has a reference. Without memory for that, the task is left alone.
void cancel_after_bodies(Context& context, Node& task) noexcept;

}  // namespace takt::detail
