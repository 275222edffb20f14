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
#include "dependency/needs.hpp"
#include "memory/heap_allocator.hpp"
#include "task/titles.hpp"

namespace takt::detail {
namespace {

// A copy of what the goal needs. A vertex is *stuck* if it cannot end before the calling thread's
// wait returns. All are taken to be stuck at first. Then each that has too few stuck needs is
// cleared, but for the thread's own activations.
class WaitsForGraph {
 public:
  struct Vertex {
    NodeRef node;
    OrderedQueue* queue = nullptr;  // if it stands for a place in this queue, and not for the node
    ActivationNode::CurrentWait wait{};
    std::size_t stuck_needs = 0;
    std::size_t threshold = 1;   // so many stuck needs make it stuck; 0 for the thread's own
    std::size_t first_need = 0;  // its arrows lie together
    std::size_t end_of_needs = 0;
    std::size_t last_arrow = none;  // that leads here

    [[nodiscard]] bool is_stuck() const noexcept { return stuck_needs >= threshold; }
  };

  WaitsForGraph(Context& context, Node& goal)
      : context_(context), vertices_(context.heap), arrows_(context.heap), indices_(context.heap) {
    index_of(goal, nullptr);
    for (std::size_t at = 0; at < vertices_.size(); ++at) {
      vertices_[at].first_need = arrows_.size();
      read(at);
      vertices_[at].end_of_needs = arrows_.size();
    }
    clear_those_that_can_end();
  }

  /// A shortest way through stuck vertices, from the goal to one of the thread's own activations.
  /// Empty if there is none, or if any stuck vertex that the goal needs has changed since it was
  /// read.
  [[nodiscard]] std::vector<const Vertex*> cycle() const {
    if (!vertices_[0].is_stuck()) return {};
    std::vector<std::size_t> found{0};
    std::vector<std::size_t> found_from(vertices_.size(), none);
    std::size_t own = none;
    for (std::size_t next = 0; next < found.size(); ++next) {
      const Vertex& vertex = vertices_[found[next]];
      if (vertex.threshold == 0 && own == none) own = found[next];
      for (std::size_t at = vertex.first_need; at != vertex.end_of_needs; ++at) {
        const std::size_t to = arrows_[at].to;
        if (!vertices_[to].is_stuck()) continue;
        if (!still_needs(vertex, vertices_[to])) return {};
        if (to == 0 || found_from[to] != none) continue;
        found_from[to] = found[next];
        found.push_back(to);
      }
    }
    std::vector<const Vertex*> path;
    for (std::size_t at = own; at != none; at = found_from[at]) path.push_back(&vertices_[at]);
    std::ranges::reverse(path);
    return path;
  }

  static bool waits_for(const Vertex& vertex, const Vertex& need) noexcept {
    return vertex.wait.goal == need.node.get();
  }

 private:
  static constexpr std::size_t none = ~std::size_t{0};

  struct Arrow {
    std::size_t from;
    std::size_t to;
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
    arrows_.push_back({from, to, vertices_[to].last_arrow});
    ++vertices_[from].stuck_needs;
    vertices_[to].last_arrow = arrows_.size() - 1;
  }

  void read(std::size_t at) {
    Node& node = *vertices_[at].node;
    const auto need = [this, at](Node& other) { add_need(at, other); };
    if (OrderedQueue* const queue = vertices_[at].queue) {
      vertices_[at].threshold = queue->width();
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
    if (node.kind() == Job::Kind::first_of) vertices_[at].threshold = node.edge_count();
    if (const QueueRef queue = queue_of(node); queue.queue != nullptr)
      add_need(at, *queue.node, queue.queue);
    for_each_prerequisite(node, need);
    if (const NodeRef activation = activation_of(node)) {
      need(*activation);
      if (const NodeRef child{static_cast<ActivationNode&>(*activation).retain_last_child()})
        need(*child);
    }
  }

  void read_activation(std::size_t at) {
    auto& activation = static_cast<ActivationNode&>(*vertices_[at].node);
    if (&activation.context() == &context_) {
      vertices_[at].threshold = 0;
      return;
    }
    activation.read_wait([&](const ActivationNode::CurrentWait& wait) {
      vertices_[at].wait = wait;
      if (wait.goal != nullptr && !wait.is_timed) add_need(at, *wait.goal);
    });
    activation.children().for_each([&](Node& child) { add_need(at, child); });
  }

  void clear_those_that_can_end() {
    HeapVector<std::size_t> cleared{context_.heap};
    for (std::size_t at = 0; at < vertices_.size(); ++at) {
      if (!vertices_[at].is_stuck()) cleared.push_back(at);
    }
    for (std::size_t next = 0; next < cleared.size(); ++next) {
      for (std::size_t at = vertices_[cleared[next]].last_arrow; at != none;
           at = arrows_[at].earlier) {
        Vertex& needing = vertices_[arrows_[at].from];
        if (needing.stuck_needs-- == needing.threshold) cleared.push_back(arrows_[at].from);
      }
    }
  }

  // The graph was read a vertex at a time. A group may have been reused meanwhile, a queue may have
  // moved on, or a task may have been cancelled.
  static bool still_needs(const Vertex& vertex, const Vertex& need) {
    const State state = vertex.node->state().load();
    if (state.has_ended() || (need.queue != nullptr && state.has_started())) return false;
    return !waits_for(vertex, need) ||
           static_cast<ActivationNode&>(*vertex.node).is_in_wait(vertex.wait.number);
  }

  Context& context_;
  HeapVector<Vertex> vertices_;
  HeapVector<Arrow> arrows_;
  HeapMap<const void*, std::size_t> indices_;
};

using Step = WaitsForGraph::Vertex;
using Cycle = std::span<const Step* const>;

bool is_activation(const Step* vertex) noexcept {
  return vertex->node->kind() == Job::Kind::activation;
}

bool has_wait_that_can_throw(Cycle cycle) {
  return std::ranges::adjacent_find(cycle, [](const Step* vertex, const Step* next) {
           return WaitsForGraph::waits_for(*vertex, *next) && !vertex->wait.in_destructor;
         }) != cycle.end();
}

// Empty for a step that the user did not make.
std::string title_of(const Step& vertex) {
  if (vertex.queue != nullptr) return vertex.queue->describe();
  switch (vertex.node->kind()) {
    case Job::Kind::activation:
      // The waiter's name lasts only while it is still in that wait.
      return static_cast<ActivationNode&>(*vertex.node).read_wait([&](const auto& wait) {
        return wait.goal != nullptr && wait.number == vertex.wait.number ? quoted_task(wait.waiter)
                                                                         : "";
      });
    case Job::Kind::reusable_group:
      return "a group";
    case Job::Kind::continuation:
    case Job::Kind::member:
      return "";
    default:
      return quoted_node(*vertex.node);
  }
}

// The cycle runs through the caller's own stack alone.
std::string describe_own(Cycle cycle) {
  const Step& last = **(cycle.end() - 2);
  if (last.queue != nullptr) {
    return "a wait inside a task of " + last.queue->describe() + " needs " +
           quoted_node(*(*(cycle.end() - 3))->node) + ", which is behind it in the same queue";
  }
  if (last.node->kind() == Job::Kind::reusable_group)
    return "a wait for a group was made from one of its members, on its own stack";
  const std::string goal = cycle.front() != &last ? title_of(*cycle.front()) : "";
  return (goal.empty() ? "a wait" : "a wait for " + goal) + " needs " + quoted_node(*last.node) +
         " to end, but that is the waiting task itself, or lower on its own stack";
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
  if (cycle.empty()) return;
  if (in_destructor && has_wait_that_can_throw(cycle)) return;
  raise("deadlock: " + (std::ranges::count_if(cycle, is_activation) == 1
                            ? describe_own(cycle)
                            : describe_across_threads(context, cycle)));
}

}  // namespace takt::detail
