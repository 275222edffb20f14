#pragma once

// Reading what a node needs, from a thread that does not own it. See README.md.

#include <memory>

#include "takt/detail/function_ref.hpp"
#include "task/activation_node.hpp"
#include "task/node.hpp"
#include "task/route.hpp"
#include "thread/context_table.hpp"

namespace takt::detail {

struct ReleaseNode {
  void operator()(Node* node) const noexcept {
    Context* const context = this_thread.present;
    node->release(context != nullptr ? &context->heap : nullptr);
  }
};

/// One reference to a node.
using NodeRef = std::unique_ptr<Node, ReleaseNode>;

/// The caller has a reference, or a lock that keeps one from being released.
[[nodiscard]] inline NodeRef retain(Node& node) noexcept {
  node.retain();
  return NodeRef{&node};
}

/// Calls `visit` on each task that `node` must start or end after, from the last to the first. It
/// holds the node's lock meanwhile, so `visit` may retain the task, but must not lock it.
void for_each_prerequisite(Node& node, FunctionRef<void(Node&)> visit);

/// The activation that runs `node`, if that has been published.
[[nodiscard]] NodeRef activation_of(Node& node) noexcept;

/// The queue that a node is in or is bound for, with a reference that keeps it.
struct QueueRef {
  OrderedQueue* queue = nullptr;
  NodeRef node;
};
/// Its queue is null if the node is for the pool, or has started.
[[nodiscard]] QueueRef queue_of(Node& node) noexcept;

}  // namespace takt::detail
