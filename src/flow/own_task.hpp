#pragma once

#include "dependency/group.hpp"
#include "thread/context.hpp"

namespace takt::detail {

/// Whether the calling thread is inside a task of a group, a pipe or a graph's run: in its body, in
/// a loop that the body has called, or in the destructor of its callable or result. A prerequisite
/// or a `complete_after` child of such a task counts too. A wait for `group` could then never end.
[[nodiscard]] bool is_inside_task_of(Context& context, Group& group) noexcept;

}  // namespace takt::detail
