#pragma once

// Changing the priority of a task, and of all that it still needs. See README.md. In each call the
// caller has a reference to the nodes, and `context` is in their scheduler.

#include <cstdint>

#include "task/node.hpp"
#include "thread/context.hpp"

namespace takt::detail {

/// What `Task::set_priority` does. Throws what the memory resource throws.
void set_priority(Context& context, Node& node, Priority priority);

/// Whether `set_priority` would have nothing to do.
[[nodiscard]] inline bool has_been_set_to(Node& node, Priority priority) noexcept {
  const State state = node.state().load();
  return state.has_ended() ||
         state.urgency() == Urgency{priority, priority == Priority::high, true};
}

/// Makes `node` at least as urgent as `priority`. Without memory, some tasks stay as they are.
void raise_priority(Context& context, Node& node, Priority priority) noexcept;

/// `task` has come to need `needed`, which gets the priority that `task` has been set or raised to.
/// `own_handles` is what `GroupBase::handles_to_awaited` gives. Without memory, as above.
void pass_on_priority(Context& context, Node& task, Node& needed,
                      std::uint32_t own_handles = 0) noexcept;

}  // namespace takt::detail
