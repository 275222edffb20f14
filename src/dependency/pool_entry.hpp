#pragma once

// A ready node has an *entry* in some deque of its present priority, which holds a reference to it.
// A change of priority adds another entry, and leaves the old one to be dropped when it is found.

#include "task/node.hpp"
#include "thread/context.hpp"

namespace takt::detail {

/// The entry for a node in a deque of another priority than it was made with.
class StandIn : public Job {
 public:
  StandIn(Node& node, Priority priority) noexcept
      : Job(Kind::stand_in, Label{nullptr, priority}), node_(&node) {}

  [[nodiscard]] Node& node() const noexcept { return *node_; }

 private:
  Node* node_;
};

/// Also makes room for it in the thread's deque. Throws what the memory resource throws.
[[nodiscard]] TAKT_FAST_PATH Job& make_entry(Context& context, Node& node, Priority priority) {
  context.run_queues.tasks(priority).reserve();
  if (priority == node.priority()) [[likely]] {
    return node;
  }
  return make_pooled<StandIn>(context.heap, node, priority);
}

/// For any job in a deque but a raw one.
[[nodiscard]] inline Node& node_behind(Job& entry) noexcept {
  return entry.kind() == Job::Kind::stand_in ? static_cast<StandIn&>(entry).node()
                                             : static_cast<Node&>(entry);
}

/// Disposes of an entry that has left its deque. Its reference passes to the caller.
[[nodiscard]] TAKT_FAST_PATH Node& redeem(Heap& heap, Job& entry) noexcept {
  Node& node = node_behind(entry);
  if (&node != &entry) [[unlikely]] {
    free_pooled(&heap, static_cast<StandIn&>(entry));
  }
  return node;
}

}  // namespace takt::detail
