#include "wait/deadlock.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "base/errors.hpp"
#include "core/activation.hpp"
#include "dependency/events.hpp"
#include "dependency/group.hpp"
#include "memory/heap_allocator.hpp"
#include "wait/needs.hpp"

namespace takt::detail {
namespace {

// A copy of what the goal needs. A vertex is *stuck* if it cannot end before the calling thread's
// wait returns: the thread's own activations are, and so is whatever needs enough stuck vertices.
class WaitsForGraph {
 public:
  struct Vertex {
    NodeRef node;
    OrderedQueue* queue = nullptr;  // if it stands for a place in this queue, and not for the node
    ActivationNode::CurrentWait wait{};
    std::size_t stuck_needs_left = 1;
    std::size_t cause = none;       // the need by which it became stuck
    std::size_t last_arrow = none;  // that leads here
  };

  WaitsForGraph(Context& context, Node& goal)
      : context_(context),
        vertices_(context.heap),
        arrows_(context.heap),
        indices_(context.heap),
        stuck_(context.heap) {
    index_of(goal, nullptr);
    for (std::size_t at = 0; at < vertices_.size(); ++at) read(at);
    for (std::size_t at = 0; at < stuck_.size(); ++at) spread_from(stuck_[at]);
  }

  /// From the goal to one of the thread's own activations. Empty if the goal is not stuck.
  [[nodiscard]] std::vector<const Vertex*> cycle() const {
    std::vector<const Vertex*> path;
    if (vertices_[0].stuck_needs_left != 0) return path;
    for (std::size_t at = 0; at != none; at = vertices_[at].cause) path.push_back(&vertices_[at]);
    return path;
  }

 private:
  static constexpr std::size_t none = ~std::size_t{0};

  struct Arrow {
    std::size_t from;
    std::size_t earlier;  // to the same vertex
  };

  std::size_t index_of(Node& node, OrderedQueue* queue) {
    const void* const key = queue != nullptr ? static_cast<const void*>(queue) : &node;
    const auto [found, is_new] = indices_.try_emplace(key, vertices_.size());
    if (is_new) vertices_.push_back({.node = retain(node), .queue = queue});
    return found->second;
  }

  void add_need(std::size_t from, Node& node, OrderedQueue* queue = nullptr) {
    const std::size_t to = index_of(node, queue);
    arrows_.push_back({from, vertices_[to].last_arrow});
    vertices_[to].last_arrow = arrows_.size() - 1;
  }

  void read(std::size_t at) {
    Node& node = *vertices_[at].node;
    const auto need = [this, at](Node& other) { add_need(at, other); };
    if (OrderedQueue* const queue = vertices_[at].queue) {
      vertices_[at].stuck_needs_left = queue->width();
      return queue->running().for_each(need);
    }
    if (node.kind() == Job::Kind::activation) return read_activation(at);
    if (node.kind() == Job::Kind::event) {
      if (ActivationNode* const thread = Payload<Events::Entry>::of(node).ended_by()) need(*thread);
      return;
    }
    if (Group* const group = Group::in(node, node.state().load())) {
      group->visit_members([&](Group::Member& member) { return need(member.node()), true; });
      return group->running().for_each(need);
    }
    if (node.kind() == Job::Kind::first_of) vertices_[at].stuck_needs_left = node.edges().size();
    if (const QueueRef queue = queue_of(node); queue.queue != nullptr)
      add_need(at, *queue.node, queue.queue);
    for_each_prerequisite(node, need);
    if (const NodeRef activation = activation_of(node)) need(*activation);
  }

  void read_activation(std::size_t at) {
    auto& activation = static_cast<ActivationNode&>(*vertices_[at].node);
    if (&activation.context() == &context_) {
      vertices_[at].stuck_needs_left = 0;
      return stuck_.push_back(at);
    }
    activation.read_wait([&](const ActivationNode::CurrentWait& wait) {
      vertices_[at].wait = wait;
      if (wait.goal != nullptr && !wait.is_timed) add_need(at, *wait.goal);
    });
    activation.children().for_each([&](Node& child) { add_need(at, child); });
  }

  void spread_from(std::size_t stuck) {
    for (std::size_t at = vertices_[stuck].last_arrow; at != none; at = arrows_[at].earlier) {
      Vertex& needing = vertices_[arrows_[at].from];
      if (needing.stuck_needs_left == 0 || --needing.stuck_needs_left != 0) continue;
      needing.cause = stuck;
      stuck_.push_back(arrows_[at].from);
    }
  }

  Context& context_;
  HeapVector<Vertex> vertices_;
  HeapVector<Arrow> arrows_;
  HeapMap<const void*, std::size_t> indices_;
  HeapVector<std::size_t> stuck_;
};

using Step = WaitsForGraph::Vertex;
using Cycle = std::span<const Step* const>;

bool is_activation(const Step* vertex) noexcept {
  return vertex->node->kind() == Job::Kind::activation;
}

bool waits_for(const Step& vertex, const Step& next) noexcept {
  return vertex.wait.goal == next.node.get();
}

// The graph was read a vertex at a time. A group may have been reused meanwhile, a queue may have
// moved on, or a task may have been cancelled.
bool still_holds(Cycle cycle) {
  for (std::size_t at = 0; at + 1 < cycle.size(); ++at) {
    const Step& vertex = *cycle[at];
    const State state = vertex.node->state().load();
    if (state.has_ended() || (cycle[at + 1]->queue != nullptr && state.has_started())) return false;
    if (waits_for(vertex, *cycle[at + 1]) &&
        !static_cast<ActivationNode&>(*vertex.node).is_in_wait(vertex.wait.number)) {
      return false;
    }
  }
  return true;
}

bool has_wait_that_can_throw(Cycle cycle) {
  return std::ranges::adjacent_find(cycle, [](const Step* vertex, const Step* next) {
           return waits_for(*vertex, *next) && !vertex->wait.in_destructor;
         }) != cycle.end();
}

// The cycle runs through the caller's own stack alone.
std::string describe_own(Cycle cycle) {
  const Step& last = **(cycle.end() - 2);
  if (last.queue != nullptr) {
    return "a wait inside a task of " + last.queue->describe() + " needs " +
           quoted_task((*(cycle.end() - 3))->node->label()) +
           ", which is behind it in the same queue";
  }
  if (last.node->kind() == Job::Kind::reusable_group)
    return "a wait for a group was made from one of its members, on its own stack";
  return "a wait needs " + quoted_task(last.node->label()) +
         " to end, but that is the waiting task itself, or lower on its own stack";
}

// Empty for a step that the user did not make.
std::string title_of(const Step& vertex) {
  if (vertex.queue != nullptr) return vertex.queue->describe();
  switch (vertex.node->kind()) {
    case Job::Kind::activation:
      return vertex.wait.goal != nullptr ? quoted_task(vertex.wait.waiter) : "";
    case Job::Kind::reusable_group:
      return "a group";
    case Job::Kind::continuation:
      return "";
    default:
      return quoted_task(vertex.node->label());
  }
}

std::string describe_across_threads(const Context& context, Cycle cycle) {
  constexpr std::size_t most_named = 32;
  const std::string own = quoted_task(context.activation->task_label());
  std::vector<std::string> titles{own};
  const auto add = [&titles](std::string title) {
    if (!title.empty() && title != titles.back()) titles.push_back(std::move(title));
  };
  for (const Step* vertex : cycle) add(title_of(*vertex));
  if (const Activation* const last = static_cast<ActivationNode&>(*cycle.back()->node).activation())
    add(quoted_task(last->task_label()));
  if (titles.size() > 1 && titles.back() == own) titles.pop_back();

  std::string text = "a cycle of waits through several threads, in which each needs the next: ";
  for (std::size_t at = 0; at < std::min(titles.size(), most_named); ++at)
    text += titles[at] + " -> ";
  if (titles.size() > most_named)
    text += '(' + std::to_string(titles.size() - most_named) + " more) -> ";
  return text + own;
}

}  // namespace

void refuse_deadlock(Context& context, Node& goal, bool in_destructor) {
  const WaitsForGraph graph{context, goal};
  const std::vector<const Step*> cycle = graph.cycle();
  if (cycle.empty() || !still_holds(cycle)) return;
  if (in_destructor && has_wait_that_can_throw(cycle)) return;
  raise("deadlock: " + (std::ranges::count_if(cycle, is_activation) == 1
                            ? describe_own(cycle)
                            : describe_across_threads(context, cycle)));
}

}  // namespace takt::detail
