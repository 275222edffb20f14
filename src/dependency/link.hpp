#pragma once

// Linking a node to what it must wait for, which may be ending meanwhile.

#include <span>

#include "task/node.hpp"
#include "thread/context.hpp"

namespace takt::detail {

/// Like `end_node`, once the task in `children_edge` has ended too.
void end_after_children(Context& context, Node& node, Status status,
                        ChildrenEdge& children_edge) noexcept;

/// Links a new node to its prerequisites, and queues it if they have ended. Takes over the
/// reference that starts it.
void submit(Context& context, Node& node) noexcept;
/// The same, for a caller that has the node's edges at hand, and has called `record_submitted`.
void submit(Context& context, Node& node, std::span<Edge> edges) noexcept;

}  // namespace takt::detail
