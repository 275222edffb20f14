#include "wait/search.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include "base/errors.hpp"
#include "core/activation.hpp"
#include "dependency/group.hpp"
#include "exec/execute.hpp"
#include "exec/group_jobs.hpp"

namespace takt::detail {
namespace {

// How many edges are read under one hold of a node's lock, which keeps its prerequisites waiting.
constexpr std::size_t edges_per_lock = 32;

// How many of a group's pieces run before the wait looks at anything else.
constexpr int raw_jobs_per_turn = 32;

bool holds_group(Node& node, State state) noexcept {
  return node.kind() == Job::Kind::reusable_group ||
         (node.kind() == Job::Kind::group_task && state.phase() == Phase::running);
}

// Work that a thread runs for a wait forks as urgently as the waiter would.
class [[nodiscard]] Hurry {
 public:
  explicit Hurry(Context& context) noexcept
      : context_(context), outer_(std::exchange(context.waiter_priority, context.fork_priority)) {}
  ~Hurry() { context_.waiter_priority = outer_; }
  Hurry(const Hurry&) = delete;
  Hurry& operator=(const Hurry&) = delete;

 private:
  Context& context_;
  Priority outer_;
};

}  // namespace

Search::Search(Context& context, Node& goal, os::Deadline deadline) noexcept
    : context_(context),
      goal_(goal),
      deadline_(deadline),
      outer_(std::exchange(context.wait, this)),
      number_(++context.waits_begun),
      first_lead_(context.trail.size()) {}

Search::~Search() {
  Group::flush_decrements(context_);
  for (; context_.trail.size() > first_lead_; context_.trail.pop_back()) {
    if (Node* const node = context_.trail.back().node) node->release(&context_.heap);
  }
  sort_inbox();
  while (mail_ != nullptr) throw_away(*std::exchange(mail_, mail_->next));
  if (spare_ != nullptr) free_pooled(&context_.heap, *spare_);
  context_.wait = outer_;
}

bool Search::is_reached() const noexcept {
  if (goal_.kind() == Job::Kind::reusable_group) return Group::of(goal_).is_idle();
  return goal_.state().load().has_ended();
}

bool Search::is_goal_blocked() const noexcept {
  return goal_.kind() != Job::Kind::reusable_group &&
         goal_.state().load().phase() == Phase::blocked;
}

bool Search::is_over() const noexcept {
  return is_reached() || (deadline_ != os::never && os::Clock::now() >= deadline_);
}

bool Search::has_news() const noexcept {
  return !has_begun_ || mail_ != nullptr || !context_.inbox.empty() ||
         context_.trail.size() > first_lead_;
}

bool Search::run_some() {
  if (!has_begun_) {
    if (run_at_hand(goal_)) return true;
    reserve_leads(1);
    goal_.retain();
    context_.trail.push_back({&goal_, false, false});
    has_begun_ = true;
  }
  read_mail();
  while (context_.trail.size() > first_lead_ && !is_reached()) {
    if (context_.trail.back().node == nullptr) {
      context_.trail.pop_back();
    } else if (follow(context_.trail.size() - 1)) {
      return true;
    }
  }
  return false;
}

// A lead that gave work stays, as its node may have more. Otherwise it is spent once the node has
// been looked at with the watch on it: any later change sends the watch back.
bool Search::follow(std::size_t index) {
  const Lead lead = context_.trail[index];
  Node& node = *lead.node;
  if (!run_at_hand(node)) {
    if (!lead.has_waiters && !node.state().load().has_ended()) {
      watch(node, lead.is_optional);
      context_.trail[index].has_waiters = true;
      return false;
    }
    if (!look_into(node, lead.is_optional)) {
      context_.trail[index].node = nullptr;
      node.release(&context_.heap);
      return false;
    }
  }
  context_.trail[index].has_waiters = false;
  return true;
}

bool Search::run_at_hand(Node& node) {
  const State state = node.state().load();
  if (state.phase() == Phase::ready) return run_if_ready(node);
  if (!holds_group(node, state)) return false;
  const Hurry hurry{context_};
  int ran = 0;
  for (; ran < raw_jobs_per_turn && (ran == 0 || !is_over()); ++ran) {
    Job* const raw_job = take_own_raw_job(context_, Group::of(node));
    if (raw_job == nullptr) break;
    run_job(context_, *raw_job, handoff());
  }
  if (ran < raw_jobs_per_turn) Group::flush_decrements(context_);
  return ran != 0;
}

bool Search::run_if_ready(Node& node) {
  const Hurry hurry{context_};
  JobDeque& own = context_.run_queues.tasks(node.priority());
  if (own.pop_if_newest(&node)) return run_job(context_, node);
  if (!node.state().claim(Phase::ready)) return false;
  Group::flush_decrements(context_);
  run_claimed(context_, node);
  note_stale_entry(context_);
  return true;
}

// Adds leads to what `node` waits for. True if it ran something.
bool Search::look_into(Node& node, bool optional) {
  const State state = node.state().load();
  if (state.has_ended()) return false;
  if (state.phase() == Phase::ready) return run_if_ready(node) || look_into(node, optional);
  const bool may_refuse = !optional && deadline_ == os::never && context_.activation != nullptr;
  if (may_refuse) refuse_if_on_own_stack(node, state);
  if ((may_refuse || state.phase() == Phase::in_queue) && look_into_queue(node, may_refuse))
    return true;
  if (state.awaits_edges() && node.kind() != Job::Kind::reusable_group)
    add_prerequisites(node, optional || node.kind() == Job::Kind::first_of);
  if (!holds_group(node, state)) return false;

  Group& group = Group::of(node);
  add_members(group, optional);
  Job* const raw_job = gather_raw_jobs(context_, group, [this] { return is_reached(); });
  if (raw_job == nullptr) return false;
  const Hurry hurry{context_};
  return run_job(context_, *raw_job, handoff());
}

// From the last to the first, so that the first is followed first.
void Search::add_prerequisites(Node& node, bool optional) {
  for (std::size_t seen = 0, count = 1; seen < count; seen += edges_per_lock) {
    reserve_leads(edges_per_lock);
    const std::size_t first = context_.trail.size();
    const State state = node.state().lock();
    std::span<Edge> edges;
    if (state.phase() == Phase::blocked) edges = node.edges();
    if (state.phase() == Phase::finishing) edges = {&node.children_edge().edge, 1};
    count = edges.size();
    for (std::size_t at = seen; at < std::min(count, seen + edges_per_lock); ++at) {
      if (Node* const prerequisite = edges[count - 1 - at].prerequisite.load(relaxed)) {
        prerequisite->retain();
        context_.trail.push_back({prerequisite, optional, false});
      }
    }
    node.state().unlock(state, state.has_waiters());
    keep_unseen_leads(first);
  }
}

void Search::keep_unseen_leads(std::size_t first) {
  for (Lead& lead : std::span{context_.trail}.subspan(first)) {
    lead.has_waiters = watch(*lead.node, lead.is_optional);
    if (!lead.has_waiters) std::exchange(lead.node, nullptr)->release(&context_.heap);
  }
}

// An earlier look has seen every member older than the first that it watched.
void Search::add_members(Group& group, bool optional) {
  group.visit_members([&](Group::Member& member) {
    reserve_leads(1);
    if (!watch(member.node(), optional)) return false;
    member.node().retain();
    context_.trail.push_back({&member.node(), optional, true});
    return true;
  });
}

void Search::reserve_leads(std::size_t count) {
  constexpr std::size_t least = 1024;  // enough that most programs never grow it again
  std::pmr::vector<Lead>& trail = context_.trail;
  if (trail.size() + count > trail.capacity()) trail.reserve(std::max(least, 2 * trail.capacity()));
}

// False if this wait's watch was there already.
bool Search::watch(Node& node, bool optional) {
  if (spare_ == nullptr) spare_ = &make_pooled<Waiter>(context_.heap);
  const State state = node.state().lock();
  const OnExit unlock{[&] { node.state().unlock(state, true); }};
  Waiter* own = nullptr;
  for (Waiter* at = node.waiters(); at != nullptr; at = at->next) {
    if (at->context != &context_) continue;
    if (at->wait == number_) return false;
    if (wait_numbered(at->wait) == nullptr) own = at;  // so that polling does not pile them up
  }
  if (own == nullptr) {
    own = std::exchange(spare_, nullptr);
    own->next = std::exchange(node.waiters(), own);
  }
  *own = {own->next, &context_, number_, &node, &node == &goal_, optional};
  return true;
}

void Search::read_mail() {
  sort_inbox();
  while (mail_ != nullptr) {
    reserve_leads(1);
    Waiter& watch = *std::exchange(mail_, mail_->next);
    context_.trail.push_back({watch.node, watch.is_optional, false});
    free_pooled(&context_.heap, watch);
  }
}

// All of a thread's waits share one inbox.
void Search::sort_inbox() noexcept {
  if (context_.inbox.empty()) return;
  for (Waiter* rest = reversed(context_.inbox.take()); rest != nullptr;) {
    Waiter& watch = *std::exchange(rest, rest->next);
    if (Search* const wait = wait_numbered(watch.wait)) {
      watch.next = std::exchange(wait->mail_, &watch);
    } else {
      throw_away(watch);
    }
  }
}

void Search::throw_away(Waiter& watch) noexcept {
  watch.node->release(&context_.heap);
  free_pooled(&context_.heap, watch);
}

Search* Search::wait_numbered(std::uint64_t number) const noexcept {
  Search* wait = context_.wait;
  while (wait != nullptr && wait->number_ > number) wait = wait->outer_;
  return wait != nullptr && wait->number_ == number ? wait : nullptr;
}

bool Search::look_into_queue(Node& node, bool may_refuse) {
  const State state = node.state().lock();
  OrderedQueue* const queue = state.has_started() ? nullptr : node.queue();
  if (queue != nullptr) queue->retain();
  node.state().unlock(state, state.has_waiters());
  if (queue == nullptr) return false;

  const OnExit let_go{[&] { queue->release(context_.heap); }};
  if (may_refuse && queue->is_held_up_by(context_)) {
    raise("deadlock: a wait inside a task of " + queue->describe() + " needs " +
          quoted_task(node.label()) + ", which is behind it in the same queue");
  }
  const Hurry hurry{context_};
  return state.phase() == Phase::in_queue && queue->run_ahead_of(context_, node);
}

void Search::refuse_if_on_own_stack(Node& node, State state) const {
  const Group* const group = holds_group(node, state) ? &Group::of(node) : nullptr;
  if (state.phase() != Phase::running && group == nullptr) return;
  for (const Activation* at = context_.activation; at != nullptr; at = at->below()) {
    const Activation* const task = at->task();
    if (task == nullptr || (task->node() != &node && (group == nullptr || task->group() != group)))
      continue;
    raise(node.kind() == Job::Kind::reusable_group
              ? "deadlock: a wait for a group was made from one of its members, on its own stack"
              : "deadlock: a wait needs " + quoted_task(node.label()) +
                    " to end, but that is the waiting task itself, or lower on its own stack");
  }
}

}  // namespace takt::detail
