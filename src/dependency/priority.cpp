#include "dependency/priority.hpp"

#include <algorithm>
#include <cstddef>
#include <utility>

#include "base/errors.hpp"
#include "base/tuning.hpp"
#include "core/runtime.hpp"
#include "dependency/needs.hpp"
#include "dependency/pool_entry.hpp"
#include "memory/heap_allocator.hpp"
#include "task/group_base.hpp"

namespace takt::detail {
namespace {

struct PriorityChange {
  enum class Kind : std::uint8_t {
    raise,   // something that needs the node is this urgent
    follow,  // something that needs the node has been set to this priority
    set,     // the node itself has
  };

  Kind kind;
  Priority priority;
  std::uint32_t own_handles = 0;  // of the coroutine that the change comes through
};

bool has_priority(const Node& node) noexcept {
  return node.is_queued_when_ready() || node.kind() == Job::Kind::all_of ||
         node.kind() == Job::Kind::first_of;
}

// How far a node whose priority is `present` can be lowered towards `wanted`. Needs its lock.
Priority lowest_that_dependants_allow(Node& node, Priority present, Priority wanted) noexcept {
  std::size_t seen = 0;
  for (Edge* edge = node.successors().newest(); edge != nullptr; edge = edge->next) {
    if (++seen > tuning::most_dependants_asked) return present;
    const State dependant = edge->successor->state().load();
    if (has_priority(*edge->successor) && dependant.awaits_edges())
      wanted = std::min(wanted, dependant.priority());
    if (wanted <= present) return present;
  }
  return wanted;
}

// Needs the node's lock.
Urgency urgency_after(Node& node, State state, PriorityChange change) noexcept {
  const Urgency before = state.urgency();
  if (change.kind == PriorityChange::Kind::raise)
    return {std::min(before.priority, change.priority), before.is_own_high, before.is_set};

  Urgency after{change.priority, before.is_own_high, true};
  if (change.kind == PriorityChange::Kind::set) {
    after.is_own_high = change.priority == Priority::high;
  } else if (before.is_own_high && node.kind() != Job::Kind::resumption &&
             state.handles() > change.own_handles) {
    after.priority = before.priority;  // whoever has made it high still wants it
  }
  if (after.priority > before.priority)
    after.priority = lowest_that_dependants_allow(node, before.priority, after.priority);
  return after;
}

// Carries one change through all that a node needs, without recursion.
class PriorityWalk {
 public:
  explicit PriorityWalk(Context& context) noexcept : context_(context), rest_(context.heap) {}

  void run(Node& first, PriorityChange change) {
    apply(first, change);
    while (!rest_.empty()) {
      const auto [node, its_change] = std::move(rest_.back());
      rest_.pop_back();
      apply(*node, its_change);
    }
  }

 private:
  // What is left to do for a queued node, once its lock has been released.
  struct Move {
    Job* entry = nullptr;  // for a deque
    QueueRef queue;
  };

  void apply(Node& node, PriorityChange change) {
    if (!has_priority(node)) return;
    // A coroutine's step is not as urgent as the task that it awaits, so every change goes through.
    const bool is_step = node.kind() == Job::Kind::resumption;
    Move move;
    State before{Phase::done, 0, 0};
    {
      const NodeLock lock{node};
      const State state = lock.state();
      if (state.has_ended()) return;
      State next = state.with(urgency_after(node, state, change));
      if (next.urgency() == state.urgency() && !is_step) return;
      if (state.phase() == Phase::ready) move.entry = change_deque(node, state, next);
      if (state.phase() == Phase::in_queue) move.queue = change_place(node, state, next);
      node.state().revise(state, next);
      before = state;
      if (!is_step) change.priority = next.priority();
    }
    carry_out(node, move);
    if (change.kind == PriorityChange::Kind::set) change.kind = PriorityChange::Kind::follow;
    if (!is_step) change.own_handles = 0;
    add_needs(node, change, before);
  }

  Job* change_deque(Node& node, State state, State& next) {
    if (next.priority() == state.priority()) return nullptr;
    next = next.with_leftover(state.priority(), true).with_leftover(next.priority(), false);
    return state.has_leftover(next.priority()) ? nullptr
                                               : &make_entry(context_, node, next.priority());
  }

  // A named thread's task can only gain an entry among the high commands, and only once.
  static QueueRef change_place(Node& node, State state, State& next) noexcept {
    OrderedQueue& queue = *node.queue();
    bool moves = next.priority() != state.priority();
    if (queue.is_named()) {
      const bool had_entry = state.urgency().is_own_high || state.has_leftover(Priority::high);
      moves = next.urgency().is_own_high && !had_entry;
      next = next.with_leftover(Priority::high, moves || had_entry);
    }
    return moves ? QueueRef{&queue, retain(queue.node())} : QueueRef{};
  }

  void carry_out(Node& node, const Move& move) {
    OrderedQueue* const queue = move.queue.queue;
    if (move.entry != nullptr) {
      node.retain();
      offer(context_, *move.entry);
    } else if (queue != nullptr && queue->is_named()) {
      node.retain();
      OnExit undo{[&] { node.release(&context_.heap); }};
      queue->enqueue(context_, node);
      undo.dismiss();
    } else if (queue != nullptr) {
      queue->reorder(context_, node);
    }
  }

  void add_needs(Node& node, PriorityChange change, State before) {
    const auto add_need = [&](Node& needed) { add(needed, change); };
    if (before.awaits_edges()) return for_each_prerequisite(node, add_need);
    if (before.phase() != Phase::running) return;
    if (node.kind() == Job::Kind::group_task) {
      GroupBase& group = GroupBase::of(node);
      change.own_handles = group.handles_to_awaited();
      return group.for_each_member(add_need);
    }
    const NodeRef running = activation_of(node);
    if (running == nullptr) return;
    auto& activation = static_cast<ActivationNode&>(*running);
    if (const NodeRef child{activation.retain_last_child()}) add_need(*child);
    // Nothing lists a task's waiters by priority, so the goal of its wait is only ever raised.
    if (change.priority >= before.priority()) return;
    activation.read_wait([&](const ActivationNode::CurrentWait& wait) {
      if (wait.goal != nullptr) add(*wait.goal, {PriorityChange::Kind::raise, change.priority});
    });
  }

  void add(Node& node, PriorityChange change) {
    if (!has_priority(node) || &Arena::of(&node) != &context_.runtime.arena()) return;
    if (change.kind == PriorityChange::Kind::raise && node.kind() != Job::Kind::resumption &&
        node.state().load().priority() <= change.priority) {
      return;
    }
    rest_.emplace_back(retain(node), change);
  }

  Context& context_;
  HeapVector<std::pair<NodeRef, PriorityChange>> rest_;
};

void change_if_possible(Context& context, Node& node, PriorityChange change) noexcept {
  static_cast<void>(guarded([&] { PriorityWalk{context}.run(node, change); }));
}

}  // namespace

void set_priority(Context& context, Node& node, Priority priority) {
  PriorityWalk{context}.run(node, {PriorityChange::Kind::set, priority});
}

TAKT_SLOW_PATH void raise_priority(Context& context, Node& node, Priority priority) noexcept {
  change_if_possible(context, node, {PriorityChange::Kind::raise, priority});
}

// Another thread may pass on a newer priority meanwhile, which this one must not leave overwritten.
TAKT_SLOW_PATH void pass_on_priority(Context& context, Node& task, Node& needed,
                                     std::uint32_t own_handles) noexcept {
  using enum PriorityChange::Kind;
  for (Urgency now = task.state().load().urgency();;) {
    change_if_possible(context, needed, {now.is_set ? follow : raise, now.priority, own_handles});
    if (const Urgency passed = std::exchange(now, task.state().load().urgency()); passed == now)
      return;
  }
}

}  // namespace takt::detail
