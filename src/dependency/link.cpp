#include "dependency/link.hpp"

#include <algorithm>
#include "core/probe.hpp"
#include "core/sleep.hpp"
#include "dependency/complete.hpp"
#include "dependency/priority.hpp"
#include "sync/backoff.hpp"

namespace takt::detail {
namespace {

// What a new node asks of each of its prerequisites.
struct Terms {
  bool is_ordered = false;                   // it is bound for an ordered queue
  Priority priority = Priority::background;  // they must be at least this urgent
};

// A combination has no priority of its own, and a coroutine passes on its own after linking.
Terms terms_of(const Node& node) noexcept {
  const bool is_task = node.is_queued_when_ready() && node.kind() != Job::Kind::resumption;
  return {node.queue() != nullptr, is_task ? node.priority() : Priority::background};
}

// Adds `edge` to its prerequisite's list, unless that has ended. A dependant whose order matters
// joins the list for as long as the earlier ones are being queued.
TAKT_FAST_PATH bool try_to_link(Context& context, Edge& edge, Terms terms) noexcept {
  Node* const prerequisite = edge.prerequisite.load(relaxed);
  if (prerequisite == nullptr) return false;
  const State state = prerequisite->state().load();
  if (state.has_ended()) return terms.is_ordered && prerequisite->successors().push(&edge);
  if (state.priority() > terms.priority) [[unlikely]] {
    raise_priority(context, *prerequisite, terms.priority);
  }
  return prerequisite->successors().push(&edge);
}

// Gives `pending` if the edge was linked, and otherwise how its prerequisite has ended.
TAKT_FAST_PATH Status link(Context& context, Edge& edge, Terms terms) noexcept {
  if (try_to_link(context, edge, terms)) return Status::pending;
  Node* const prerequisite = edge.prerequisite.load(relaxed);
  if (prerequisite == nullptr) return Status::done;
  Status status = prerequisite->status();
  for (Backoff backoff; status == Status::pending; status = prerequisite->status()) backoff.pause();
  if (status == Status::done || !edge.successor->inherits_failure()) {
    edge.prerequisite.store(nullptr, relaxed);  // published by the signal
  } else {
    prerequisite->state().add_handle();
  }
  return status;
}

// The first of `edges` goes through a bridge, or its prerequisite has ended.
TAKT_WHOLE_PATH TAKT_SLOW_PATH void link_the_rest(Context& context, Node& node,
                                                  std::span<Edge> edges) noexcept {
  const Terms terms = terms_of(node);
  Edge* first_ended = nullptr;
  std::uint32_t ended = 0;
  bool upstream_failure = false;
  for (Edge& edge : edges) {
    Node* const bridge = edge.successor == nullptr ? edge.prerequisite.load(relaxed) : nullptr;
    edge.successor = &node;
    if (const Status status = link(context, edge, terms); status != Status::pending) {
      if (ended++ == 0) first_ended = &edge;
      upstream_failure |= status != Status::done;
      // A waiter can reach a group's member already, and may be following this edge to the bridge.
      if (bridge != nullptr) node.state().await_unlocked();
    }
    if (bridge != nullptr) bridge->drop_handle(&context.heap);
  }
  if (first_ended != nullptr) count_ended(context, node, *first_ended, ended, upstream_failure);
}

}  // namespace

TAKT_SLOW_PATH void end_after_children(Context& context, Node& node, Status status,
                                       ChildrenEdge& children_edge) noexcept {
  Node& children = *children_edge.edge.prerequisite.load(relaxed);
  record_link(context, Mark::part, node, children);
  children_edge.edge.successor = &node;
  children_edge.body_status = status;
  node.set_children(children_edge);
  node.retain();
  const State before = node.state().await_children();
  if (before.has_waiters()) notify_waiters(node);
  // The children of an ordinary task keep the priorities that it has given them.
  if (before.urgency().is_set || before.priority() < std::max(node.priority(), Priority::normal))
    pass_on_priority(context, node, children);
  if (const Status ended = link(context, children_edge.edge, {}); ended != Status::pending)
    count_ended(context, node, children_edge.edge, 1, ended != Status::done);
  children.drop_handle(&context.heap);
}

void submit(Context& context, Node& node) noexcept {
  record_submitted(context, node);
  submit(context, node, node.edges());
}

void submit(Context& context, Node& node, std::span<Edge> edges) noexcept {
  if (edges.empty()) return submit_without_edges(context, node);

  // Once its last edge is linked, the node may run and be freed at any moment.
  const Terms terms = terms_of(node);
  for (Edge& edge : edges) {
    if (edge.successor == nullptr || !try_to_link(context, edge, terms))
      return link_the_rest(context, node, {&edge, edges.data() + edges.size()});
  }
}

}  // namespace takt::detail
