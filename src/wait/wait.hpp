#pragma once

// Every kind of wait. README.md has the rule that they share, and how it is kept.

#include "takt/detail/function_ref.hpp"
#include "task/activation_node.hpp"
#include "task/node.hpp"
#include "thread/context.hpp"
#include "wait/wait_loop.hpp"

namespace takt::detail {

class Group;

/// What `Task::wait` does.
/// @throws Error if the task cannot end before the caller returns, or the stack is too deep.
Status wait_for_task(Node& node, const WaitOptions& options = {});

/// Until the group is idle. Needs an `EntryScope`, and throws likewise.
WaitEnd wait_for_group(Context& context, Group& group, const WaitOptions& options);

/// How the caller of a loop or a join waits for the threads that have taken its `fork`. The thread
/// that makes `done` true then calls `wake_waiter`.
/// It spins `patience` times before it looks for what they need.
void wait_for_helpers(Context& context, ForkJob& fork, unsigned patience,
                      FunctionRef<bool()> done) noexcept;

}  // namespace takt::detail
