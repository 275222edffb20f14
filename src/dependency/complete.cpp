#include "dependency/complete.hpp"

#include <span>
#include <utility>

#include "base/errors.hpp"
#include "core/disposal.hpp"
#include "core/probe.hpp"
#include "core/runtime.hpp"
#include "core/sleep.hpp"
#include "dependency/handoff.hpp"
#include "dependency/pool_entry.hpp"
#include "dependency/stale_entries.hpp"
#include "task/event_names.hpp"
#include "task/group_base.hpp"
#include "task/payload.hpp"
#include "task/route.hpp"

namespace takt::detail {
namespace {

using Signal = AtomicState::Signal;

// Lets go of the prerequisites that failed or were cancelled. The first failure counts.
TAKT_SLOW_PATH Outcome take_failures(Heap& heap, std::span<Edge> edges) noexcept {
  Outcome outcome;
  for (Edge& edge : edges) {
    Node* const failed = edge.prerequisite.load(relaxed);
    if (failed == nullptr) continue;
    if (outcome.status != Status::failed) {
      outcome.status = failed->status();
      if (outcome.status == Status::failed) outcome.error = failed->error();
    }
    failed->drop_handle(&heap);
  }
  return outcome;
}

// Pairs with `find_pending_body`, whose caller may then destroy what the prerequisite has used.
void clear(Edge& edge) noexcept { edge.prerequisite.store(nullptr, release); }

// Clears each edge whose successor has no use for the failure, and counts the others.
std::uint32_t count_heirs(Edge* chain) noexcept {
  std::uint32_t count = 0;
  for (; chain != nullptr; chain = chain->next) {
    if (chain->successor->inherits_failure()) {
      ++count;
    } else {
      clear(*chain);
    }
  }
  return count;
}

// If `edge` holds a failure, lets go of it. A node that has ended early may linger for as long as
// some event does, and must not keep an exception from a module that is to be unloaded.
TAKT_SLOW_PATH void forget_failure(Heap& heap, Node& node, Edge& edge) noexcept {
  if (edge.prerequisite.load(relaxed) == nullptr) return;
  const State state = node.state().lock();
  Node* failed = edge.prerequisite.load(relaxed);
  const bool has_failed = failed != nullptr && failed->status() > Status::done;
  failed = has_failed ? edge.prerequisite.exchange(nullptr, relaxed) : nullptr;
  node.state().unlock(state, state.has_waiters());
  if (failed != nullptr) failed->drop_handle(&heap);
}

auto dead_edge_signal(Context& context) noexcept {
  return [&context](Edge& edge) { count_ended(context, *edge.successor, edge, 1, false); };
}

TAKT_SLOW_PATH void note_dead_edges(Context& context, Node& node, std::span<Edge> edges) noexcept {
  // Each edge from another scheduler's task has a bridge of its own.
  const auto cancel_if_bridge = [&context](Node& prerequisite) {
    if (prerequisite.label().name() != bridge_name.data()) return false;
    cancel_node(context, prerequisite);
    return true;
  };
  context.runtime.dead_edges().add(context.heap, node, edges, dead_edge_signal(context),
                                   cancel_if_bridge);
}

// Ends one node, and every node that ends because of it. A node that ends without being queued
// waits in a list, linked through the edge that released it, so nothing recurses or allocates.
class CompletionWorklist {
 public:
  CompletionWorklist(Context& context, Handoff handoff) noexcept
      : context_(context), may_hand_off_(handoff == Handoff::to_worker) {}

  void end(Node& node, Status status) noexcept {
    record_completed(context_, node);
    if (status != Status::done) return end_badly(node, status);
    const State before = node.state().end(status, 0);
    if (before.handles() == 0) {
      // Nobody can wait for it, or add a successor, any more.
      destroy_outcome(node, status);
      signal_all(node.successors().settled(), status);
      return node.release_outcome();
    }
    if (before.has_waiters()) [[unlikely]] {
      tell_waiters_of_end(node, before);
    }
    while (!node.successors().close_if_empty()) signal_all(node.successors().take(), status);
  }

  // The prerequisites behind `edges` of the node's edges have ended. `edge` is one of those edges.
  void arrive(Node& node, Edge& edge, std::uint32_t edges, bool upstream_failure) noexcept {
    if (node.kind() == Job::Kind::first_of) [[unlikely]] {
      declare_winner(node, edge);
    }
    if (upstream_failure && !node.inherits_failure()) [[unlikely]] {
      upstream_failure = false;
      forget_failure(context_.heap, node, edge);
    }
    const auto [next, queue] = destination_of(node);
    const auto [signal, state] = node.state().signal(edges, upstream_failure, next);
    if (state.is_asked_to_stop()) [[unlikely]] {
      signal_observers(&edge);
    }
    if (signal == Signal::more_to_come) return;
    if (signal == Signal::ended_early) {
      leave_queue(context_, node);
      node.release(&context_.heap);
    } else if (signal == Signal::finished) {
      edge.next = std::exchange(finished_, &edge);
    } else if (signal == Signal::upstream_failed || !node.is_queued_when_ready()) {
      edge.next = std::exchange(unstarted_, &edge);
    } else if (next == Phase::running) {
      hand_off(node);
    } else {
      enqueue(context_, node, state, queue);
    }
  }

  Node* finish() noexcept {
    while (unstarted_ != nullptr || finished_ != nullptr) [[unlikely]] {
      end_next_listed();
    }
    return handed_off_;
  }

  TAKT_SLOW_PATH Status outcome_without_running(Node& node) noexcept {
    if (node.kind() == Job::Kind::first_of) return Status::done;
    Outcome outcome = take_failures(context_.heap, node.edges());
    if (node.is_continuation())
      Payload<Continuation>::of(node).notify(context_, std::exchange(outcome, {}));
    if (node.is_queued_when_ready() && outcome.status != Status::failed) {
      outcome.status = Status::cancelled;
      context_.runtime.shutdown().note_cancelled();
    }
    leave_queue(context_, node);
    const Disposal disposal{context_, &node};
    node.discard_body();
    if (outcome.status == Status::failed) node.set_error(std::move(outcome.error));
    return outcome.status;
  }

  // `state` is what the node had as it became `ready` or `in_queue`. Since then `set_priority` may
  // have had it run, so its `queue` cannot be read any more.
  TAKT_SLOW_PATH static void enqueue(Context& context, Node& node, State state,
                                     OrderedQueue* queue) noexcept {
    const bool keeps_queue = queue != nullptr && queue->is_kept_by(node);
    // Waiters hear of it before the workers do, so that no other thread is woken for their cores.
    if (state.has_waiters()) notify_waiters(node);
    const std::exception_ptr error = guarded([&] {
      if (queue != nullptr) return queue->enqueue(context, node);
      offer(context, make_entry(context, node, state.priority()));
    });
    if (error) [[unlikely]] {
      fail_to_enqueue(context, node, state.phase(), error);
      // A waiter may be expecting it there, and leaving less urgent tasks until it comes.
      if (queue != nullptr) notify_any_waiters(queue->node());
    }
    if (keeps_queue) queue->node().release(&context.heap);
  }

 private:
  // An observer is a continuation with that one edge, and nobody has a handle by which to cancel
  // it.
  TAKT_SLOW_PATH void signal_observers(const Edge* signalled) noexcept {
    for (Edge* rest = context_.runtime.edge_observers().take(signalled); rest != nullptr;) {
      Edge& edge = *std::exchange(rest, rest->next);
      edge.successor->state().signal(1, false, Phase::running);
      edge.next = std::exchange(unstarted_, &edge);
    }
  }

  TAKT_SLOW_PATH void end_next_listed() noexcept {
    const bool ran = unstarted_ == nullptr;
    Edge*& list = ran ? finished_ : unstarted_;
    Node& node = *std::exchange(list, list->next)->successor;
    end(node, ran ? outcome_with_children(node) : outcome_without_running(node));
    if (node.kind() == Job::Kind::first_of) note_dead_edges(context_, node, node.edges());
    node.release(&context_.heap);
  }

  static void fail_to_enqueue(Context& context, Node& node, Phase phase,
                              const std::exception_ptr& error) noexcept {
    if (node.state().claim(phase)) {
      if (node.kind() == Job::Kind::post) context.runtime.report(error);
      end_unstarted(context, node, error);
    }
    node.release(&context.heap);
  }

  // Each heir gets a handle to the node, to read the outcome once its other edges have
  // arrived. The list is closed first to count them, so `link` may find it closed before the status
  // is set.
  TAKT_SLOW_PATH void end_badly(Node& node, Status status) noexcept {
    Edge* const successors = node.successors().close();
    if (successors != nullptr) node.state().await_unlocked();  // a sweep may be among them
    if (status == Status::cancelled) node.keep_name(context_.heap);
    const std::uint32_t heirs = count_heirs(successors);
    const State before = node.state().end(status, heirs);
    const bool is_kept = before.handles() + heirs != 0;
    if (!is_kept) destroy_outcome(node, status);
    if (before.has_waiters()) tell_waiters_of_end(node, before);
    signal_all(successors, status);
    if (!is_kept) node.release_outcome();
  }

  TAKT_SLOW_PATH void tell_waiters_of_end(Node& node, State before) noexcept {
    // Waiters that have followed its edges no longer need what those lead to.
    if (before.pending() != 0 && node.kind() != Job::Kind::first_of) return notify_waiters(node);
    for (Waiter* waiter = node.take_waiters(); waiter != nullptr;) {
      if (waiter->wants_end) wake_waiter(*waiter->context);
      free_pooled(&context_.heap, *std::exchange(waiter, waiter->next));
    }
  }

  TAKT_FAST_PATH void signal_all(Edge* newest_first, Status status) noexcept {
    for (Edge* rest = reversed(newest_first); rest != nullptr;) {
      Edge& edge = *std::exchange(rest, rest->next);
      if (status == Status::done) clear(edge);

      arrive(*edge.successor, edge, 1, status != Status::done);
    }
  }

  // The outcome may own a group of which the node is a member.
  void destroy_outcome(Node& node, Status status) noexcept {
    const Disposal disposal{context_, &node};
    node.destroy_outcome(status);
  }

  void hand_off(Node& node) noexcept {
    handed_off_ = &node;
    may_hand_off_ = false;
  }

  TAKT_SLOW_PATH void declare_winner(Node& node, Edge& edge) noexcept {
    if (!node.state().claim(Phase::blocked)) return;
    ::new (node.storage()) std::size_t(static_cast<std::size_t>(&edge - node.edges().data()));
    node.retain();
    edge.next = std::exchange(unstarted_, &edge);
  }

  // Where a node goes if its last edge is signalled now.
  std::pair<Phase, OrderedQueue*> destination_of(Node& node) const noexcept {
    const State state = node.state().load();
    if (!node.is_queued_when_ready() || state.phase() != Phase::blocked)
      return {Phase::running, nullptr};
    if (OrderedQueue* const queue = node.queue()) return {Phase::in_queue, queue};
    const bool is_kept = may_hand_off_ && worker_may_keep(context_, state.priority());
    return {is_kept ? Phase::running : Phase::ready, nullptr};
  }

  TAKT_SLOW_PATH Status outcome_with_children(Node& node) noexcept {
    ChildrenEdge& children_edge = node.children_edge();
    Outcome children = take_failures(context_.heap, {&children_edge.edge, 1});
    const Status own = children_edge.body_status;
    free_pooled(&context_.heap, children_edge);
    if (own != Status::done || children.status == Status::done) return own;
    node.destroy_outcome(own);
    if (children.status == Status::failed) node.set_error(std::move(children.error));
    return children.status;
  }

  Context& context_;
  bool may_hand_off_;
  Node* handed_off_ = nullptr;
  Edge* unstarted_ = nullptr;  // nodes that end without running
  Edge* finished_ = nullptr;   // nodes whose children have ended
};

TAKT_SLOW_PATH void end_at_once(Context& context, Node& node) noexcept {
  CompletionWorklist worklist{context, Handoff::forbidden};
  worklist.end(node, worklist.outcome_without_running(node));
  worklist.finish();
  node.release(&context.heap);
}

}  // namespace

Node* end_node(Context& context, Node& node, Status status, Handoff handoff) noexcept {
  CompletionWorklist worklist{context, handoff};
  worklist.end(node, status);
  return worklist.finish();
}

TAKT_SLOW_PATH void end_unstarted(Context& context, Node& node, std::exception_ptr error) noexcept {
  const Disposal disposal{context, &node};
  node.discard_body();
  const Status status = error ? Status::failed : Status::cancelled;
  if (error) node.set_error(std::move(error));
  end_node(context, node, status);
}

void count_ended(Context& context, Node& node, Edge& edge, std::uint32_t edges,
                 bool upstream_failure) noexcept {
  CompletionWorklist worklist{context, Handoff::forbidden};
  worklist.arrive(node, edge, edges, upstream_failure);
  worklist.finish();
}

void submit_without_edges(Context& context, Node& node) noexcept {
  if (!node.is_queued_when_ready()) return end_at_once(context, node);
  const Phase phase = node.queue() != nullptr ? Phase::in_queue : Phase::ready;
  const State state = node.state().load().in(phase);
  node.state().reset(state);
  CompletionWorklist::enqueue(context, node, state, node.queue());
}

void leave_queue(Context& context, Node& node) noexcept {
  OrderedQueue* const queue = node.queue();
  if (queue != nullptr && queue->is_kept_by(node)) queue->node().release(&context.heap);
}

void cancel_node(Context& context, Node& node) noexcept {
  if (!node.state().claim_or_ask_to_stop()) {
    if (node.kind() == Job::Kind::group_task) GroupBase::of(node).cancel_members(context);
    return;
  }
  const std::span<Edge> edges = node.edges();
  for (Edge& edge : edges) forget_failure(context.heap, node, edge);
  end_unstarted(context, node);
  note_dead_edges(context, node, edges);
  if (node.is_queued_when_ready()) note_stale_entry(context);
}

void trim_dead_edges(Context& context) noexcept {
  context.runtime.dead_edges().trim(context.heap, dead_edge_signal(context));
}

}  // namespace takt::detail
