#include "wait/search.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include "base/tuning.hpp"
#include "dependency/events.hpp"
#include "dependency/group.hpp"
#include "named/named_state.hpp"

namespace takt::detail {
namespace {

// The thread that runs a named queue's tasks now, or will when it next pumps.
Context* consumer_of(OrderedQueue& queue) noexcept {
  ConsumerState<Context>& consumer = static_cast<NamedQueue&>(queue).named().consumer();
  Context* const holder = consumer.holder();
  return holder != nullptr ? holder : consumer.server();
}

}  // namespace

Search::Search(Context& context, Node& goal, const ForkJob* fork)
    : context_(context),
      goal_(goal),
      fork_(fork),
      subgoals_(context.heap),
      subscriptions_(context, subgoals_),
      unexplored_(context.heap),
      candidates_(context.heap),
      postponed_(context.heap),
      obstacles_(context.heap),
      named_queues_(context.heap) {
  // The goal's own work is tried first, which often ends the wait before anything is subscribed to.
  (fork_ == nullptr ? candidates_ : unexplored_).push_back({retain(goal_)});
}

void Search::restart() {
  subscriptions_.forget_all();
  subgoals_.clear();
  for (HeapVector<Entry>* entries : {&unexplored_, &candidates_, &postponed_, &obstacles_})
    entries->clear();
  named_queues_.clear();
  steps_ = 0;
  add(goal_, {});
}

void Search::subscribe_to_goal_alone() {
  restart();
  subscribe(unexplored_.back());
}

void Search::set_thorough(bool thorough) {
  is_thorough_ = thorough;
  if (thorough && !postponed_.empty()) {
    unexplored_.reserve(unexplored_.size() + postponed_.size());
    std::ranges::move(postponed_, std::back_inserter(unexplored_));
    postponed_.clear();
  }
}

// Nothing records which nodes were found through a task that has been cancelled since.
void Search::collect_notices() {
  subscriptions_.collect();
  const std::size_t cancellations = subscriptions_.cancellations();
  if (cancellations != 0 && cancellations * tuning::search_steps_per_restart >= steps_) restart();
}

void Search::read_notices() {
  for (;;) {
    auto [node, subgoal] = subscriptions_.next_notice();
    if (node == nullptr) return;
    if (!node->state().load().has_ended()) unexplored_.push_back({std::move(node), subgoal});
  }
}

void Search::explore_next() {
  ++steps_;
  Entry entry = std::move(unexplored_.back());
  unexplored_.pop_back();
  if (!subgoals_.holds(entry.subgoal)) return;
  const Subgoal& subgoal = subgoals_[entry.subgoal];
  if (!is_thorough_ &&
      (subgoal.key.need != Need::certain || subgoal.depth > tuning::deepest_wait_followed)) {
    return postpone(std::move(entry));
  }

  State state = entry.node->state().load();
  if (!entry.is_subscribed && !state.has_ended() && state.phase() != Phase::ready) {
    subscribe(entry);
    entry.is_subscribed = true;
    state = entry.node->state().load();  // any later change brings a notice
  }
  if (!state.has_ended()) explore(std::move(entry), state);
}

void Search::explore(Entry entry, State state) {
  Node& node = *entry.node;
  const Subgoal::Key& reason = subgoals_[entry.subgoal].key;
  if (reason.kind == Subgoal::Kind::queue && reason.node == &node)
    return explore_queue(std::move(entry));
  if (node.kind() == Job::Kind::activation) return explore_activation(std::move(entry));
  if (node.kind() == Job::Kind::event) return explore_event(node, entry.subgoal);
  if (node.kind() == Job::Kind::promise) return add_obstacle(node, entry.subgoal);
  if (Group* const group = Group::in(node, state)) return explore_group(std::move(entry), *group);
  explore_task(std::move(entry), state);
}

void Search::explore_task(Entry entry, State state) {
  Node& node = *entry.node;
  if (state.phase() == Phase::ready) return add_candidate(std::move(entry));
  if (state.phase() == Phase::running) {
    if (const NodeRef activation = activation_of(node)) {
      const std::size_t first = unexplored_.size();
      add(*activation, entry.subgoal);
      if (const NodeRef child{static_cast<ActivationNode&>(*activation).retain_last_child()})
        add(*child, entry.subgoal);
      subscribe_to_added(first);
    }
    return;
  }
  if (state.phase() == Phase::in_queue) {
    QueueRef queue = queue_of(node);
    // If it has just started, it may have been published before the subscription was made.
    if (queue.queue == nullptr) return unexplored_.push_back(std::move(entry));
    return enter_queue(std::move(entry), std::move(queue));
  }

  if (context_.activation != nullptr && node.is_queued_when_ready()) {
    const QueueRef queue = queue_of(node);
    met_self_ |= queue.queue != nullptr && queue.queue->is_held_up_by(context_);
  }
  SubgoalId subgoal = entry.subgoal;
  if (node.kind() == Job::Kind::first_of && subgoals_[subgoal].key.need == Need::certain) {
    if (!is_thorough_) return postpone(std::move(entry));
    subgoal = subgoals_.enter(subgoal, Subgoal::Kind::first_of, Need::alternative, node).id;
  }
  const std::size_t first = unexplored_.size();
  steps_ += node.edge_count();
  for_each_prerequisite(node, [&](Node& prerequisite) { add(prerequisite, subgoal); });
  subscribe_to_added(first);
}

void Search::explore_event(Node& event, SubgoalId subgoal) {
  if (event.label().name() == delay_name.data()) return;
  if (ActivationNode* const thread = Payload<Events::Entry>::of(event).ended_by())
    return add(*thread, subgoal);
  add_obstacle(event, subgoal);
}

void Search::explore_group(Entry entry, Group& group) {
  // An earlier look has seen every member that is older than the first with a subscription.
  group.visit_members([&](Group::Member& member) {
    Entry added{retain(member.node()), entry.subgoal, true};
    if (!subscribe(added)) return false;
    ++steps_;
    unexplored_.push_back(std::move(added));
    return true;
  });
  const std::size_t first = unexplored_.size();
  group.running().for_each([&](ActivationNode& job) { add(job, entry.subgoal); });
  subscribe_to_added(first);
  if (group.is_held_up_outside()) add_obstacle(*entry.node, entry.subgoal);
  add_candidate(std::move(entry));
}

void Search::explore_activation(Entry entry) {
  auto& activation = static_cast<ActivationNode&>(*entry.node);
  const bool is_goal = &activation == &goal_ && entry.subgoal == SubgoalId{};
  if (&activation.context() == &context_ && !is_goal) {
    met_self_ = true;
    return;
  }
  const std::size_t first = unexplored_.size();
  activation.children().for_each([&](ActivationNode& child) {
    if (!is_goal || child.began_with(*fork_)) add(child, entry.subgoal);
  });
  subscribe_to_added(first);
  if (is_goal) return;
  if (activation.is_blocking()) add_obstacle(activation, entry.subgoal);
  enter_wait(activation, entry.subgoal);
  add_candidate(std::move(entry));
}

void Search::enter_wait(ActivationNode& activation, SubgoalId parent) {
  NodeRef goal;
  const auto wait = activation.read_wait([&](const ActivationNode::CurrentWait& current) {
    if (current.goal != nullptr) goal = retain(*current.goal);
    return current;
  });
  if (goal == nullptr) return;
  const bool is_certain = subgoals_[parent].key.need == Need::certain && !wait.is_timed;
  const auto [id, is_new] = subgoals_.enter(
      parent, Subgoal::Kind::wait, is_certain ? Need::certain : Need::possible, activation);
  if (!is_new) return;
  subgoals_[id].wait_number = wait.number;
  unexplored_.push_back({std::move(goal), id});
}

// All the needed tasks of one queue share a subgoal, so a long queue costs one subscription.
void Search::enter_queue(Entry entry, QueueRef queue) {
  const Need need = subgoals_[entry.subgoal].key.need;
  const auto [id, is_new] = subgoals_.enter(entry.subgoal, Subgoal::Kind::queue, need, *queue.node);
  subgoals_[id].queue = queue.queue;
  subgoals_[id].queued.push_back(std::move(entry.node));
  if (is_new && queue.queue->is_named()) named_queues_.push_back(id);
  if (is_new) unexplored_.push_back({std::move(queue.node), id});
}

void Search::explore_queue(Entry entry) {
  OrderedQueue& queue = *subgoals_[entry.subgoal].queue;
  const auto any_holder = [&] {
    return subgoals_.enter(entry.subgoal, Subgoal::Kind::queue_holder, Need::possible, queue.node())
        .id;
  };
  const std::size_t first = unexplored_.size();
  const SubgoalId running = queue.width() == 1 ? entry.subgoal : any_holder();
  queue.running().for_each([&](ActivationNode& task) { add(task, running); });
  if (queue.is_named()) {
    // The thread may be held up outside this queue. If its own wait needs the queue, it serves it.
    Context* const consumer = consumer_of(queue);
    if (consumer == nullptr) add_obstacle(*entry.node, entry.subgoal);
    if (consumer != nullptr && consumer != &context_) {
      if (ActivationNode* const thread = consumer->waiting.top_level.load(acquire))
        add(*thread, any_holder());
    }
  }
  subscribe_to_added(first);
  if (!queue.is_named()) add_candidate(std::move(entry));
}

// Keeps only the entries that had not been seen. An event never changes but to end, so it needs no
// subscription, and a lasting one does not gather any.
void Search::subscribe_to_added(std::size_t first) {
  std::size_t kept = first;
  for (std::size_t at = first; at != unexplored_.size(); ++at) {
    Entry& entry = unexplored_[at];
    if (entry.node->kind() != Job::Kind::event && !subscribe(entry)) continue;
    entry.is_subscribed = true;
    std::swap(unexplored_[kept++], entry);
  }
  unexplored_.resize(kept);
}

bool Search::subscribe(const Entry& entry) {
  return subscriptions_.subscribe(*entry.node, entry.subgoal, entry.node.get() == &goal_);
}

void Search::add_candidate(Entry entry) {
  if (!candidates_.empty() && candidates_.back().node == entry.node &&
      candidates_.back().subgoal == entry.subgoal) {
    candidates_.pop_back();
  }
  candidates_.push_back(std::move(entry));
}

// Work that is not subscribed to could come back unnoticed, so it is explored once more.
void Search::drop_candidate() {
  Entry entry = std::move(candidates_.back());
  candidates_.pop_back();
  if (entry.is_subscribed || entry.node->state().load().has_ended()) return;
  subscribe(entry);
  entry.is_subscribed = true;
  unexplored_.push_back(std::move(entry));
}

void Search::postpone(Entry entry) {
  if (postponed_.size() == postponed_.capacity()) {
    std::erase_if(postponed_, [this](const Entry& earlier) {
      return earlier.node->status() != Status::pending || !subgoals_.holds(earlier.subgoal);
    });
    postponed_.reserve(2 * postponed_.size());
  }
  postponed_.push_back(std::move(entry));
}

void Search::add_obstacle(Node& node, SubgoalId subgoal) {
  if (is_held_up_outside() && obstacles_.back().node.get() == &node &&
      obstacles_.back().subgoal == subgoal) {
    return;
  }
  obstacles_.push_back({retain(node), subgoal});
}

bool Search::is_held_up_outside() noexcept {
  while (!obstacles_.empty() && !is_obstacle(obstacles_.back())) obstacles_.pop_back();
  return !obstacles_.empty();
}

bool Search::is_obstacle(const Entry& entry) noexcept {
  if (!subgoals_.holds(entry.subgoal)) return false;
  Node& node = *entry.node;
  switch (node.kind()) {
    case Job::Kind::event:
      return node.state().load().phase() == Phase::blocked;
    case Job::Kind::promise:
      return !node.state().load().has_ended();
    case Job::Kind::activation:
      return static_cast<ActivationNode&>(node).is_blocking();
    case Job::Kind::queue:
      return consumer_of(*subgoals_[entry.subgoal].queue) == nullptr;
    default:
      return Group::of(node).is_held_up_outside();
  }
}

}  // namespace takt::detail
