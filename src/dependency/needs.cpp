#include "dependency/needs.hpp"

#include <algorithm>
#include <cstddef>
#include <span>

#include "base/tuning.hpp"

namespace takt::detail {

void for_each_prerequisite(Node& node, FunctionRef<void(Node&)> visit) {
  for (std::size_t seen = 0, count = 1; seen < count; seen += tuning::edges_per_lock) {
    const NodeLock lock{node};
    std::span<Edge> edges;
    if (lock.state().phase() == Phase::blocked) edges = node.edges();
    if (lock.state().phase() == Phase::finishing) edges = {&node.children_edge().edge, 1};
    count = edges.size();
    for (std::size_t at = seen; at < std::min(count, seen + tuning::edges_per_lock); ++at) {
      if (Node* const prerequisite = edges[count - 1 - at].prerequisite.load(relaxed))
        visit(*prerequisite);
    }
  }
}

NodeRef activation_of(Node& node) noexcept {
  if (!node.state().load().shows_activation()) return nullptr;
  const NodeLock lock{node};
  return lock.state().shows_activation() ? retain(node.activation()) : nullptr;
}

QueueRef queue_of(Node& node) noexcept {
  const NodeLock lock{node};
  OrderedQueue* const queue = lock.state().has_started() ? nullptr : node.queue();
  return {queue, queue != nullptr ? retain(queue->node()) : nullptr};
}

}  // namespace takt::detail
