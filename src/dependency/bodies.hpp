#pragma once

#include "task/node.hpp"

namespace takt::detail {

/// Whether `task` is a `when_all` or a `when_any`.
[[nodiscard]] inline bool is_combination(const Node& task) noexcept {
  return task.kind() == Job::Kind::all_of || task.kind() == Job::Kind::first_of;
}

/// Whether `task` has not ended and runs the user's code, or is a combination, to any depth, with
/// such a task in it. False for events and timers. Without memory to find out, it says true.
[[nodiscard]] bool has_pending_body(Node& task) noexcept;

/// The same for any of the prerequisites of `node`.
[[nodiscard]] bool awaits_pending_body(Node& node) noexcept;

}  // namespace takt::detail
