#pragma once

#include "task/node.hpp"
#include "thread/context.hpp"

namespace takt::detail {

/// Walks all that `goal` needs, for a thread that is in a published wait for it.
/// @throws Error, which names the cycle, if the goal cannot be reached before that wait returns. A
/// wait `in_destructor` leaves that to another on the cycle, if there is one that can throw.
void refuse_deadlock(Context& context, Node& goal, bool in_destructor);

}  // namespace takt::detail
