#pragma once

#include "takt/detail/push_macros.hpp"

#include "takt/detail/export.hpp"
#include "takt/task.hpp"

/// What a running task can ask and say about itself. In a loop's body or a `join`, "this task"
/// is the one that called it.
namespace takt::this_task {

/// Whether this task or its group was cancelled after it started. False outside any task.
[[nodiscard]] TAKT_API bool cancelled() noexcept;

/// Keeps this task from ending until `child` has, without holding a thread. If `child` fails or is
/// cancelled, this task ends the same way.
/// @throws Error outside any task, or if `child` is this task.
TAKT_API void complete_after(const Task<>& child);

/// Whether more urgent work than this task is waiting for a thread, or shutdown has begun. A long
/// background task polls this, and posts the rest of its work when it turns true.
[[nodiscard]] TAKT_API bool should_yield() noexcept;

}  // namespace takt::this_task

#include "takt/detail/pop_macros.hpp"
