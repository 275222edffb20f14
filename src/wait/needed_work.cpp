#include "wait/needed_work.hpp"

#include <concepts>

#include "dependency/events.hpp"
#include "dependency/group.hpp"
#include "exec/execute.hpp"
#include "exec/group_jobs.hpp"
#include "named/named_state.hpp"

namespace takt::detail {
namespace {

// Forks leave a deque oldest first, so one that lies behind an outer task's is left to the workers.
Job* steal_fork_of(ActivationNode& activation) noexcept {
  const auto is_its_own = [&](Job& job) {
    return static_cast<ForkJob&>(job).comes_from(activation);
  };
  full_fence();  // after the subscription; pairs with `announce_fork`
  for (const Priority priority : all_priorities) {
    if (Job* const job = activation.context().run_queues.forks(priority).steal_if(is_its_own))
      return job;
  }
  return nullptr;
}

// Calls `serve` with a needed task of a queue. If that task leaves the queue meanwhile, as by being
// cancelled, no notice comes, so this goes on to the next one.
bool serve_up_to_needed(Subgoals& subgoals, SubgoalId queue, std::predicate<Node&> auto serve) {
  while (Node* const next = subgoals.next_queued(queue)) {
    const NodeRef needed = retain(*next);  // the subgoal drops it as it starts
    if (serve(*needed)) return true;
    if (needed->state().load().phase() == Phase::in_queue) break;
  }
  return false;
}

// A task that the goal may not need might wait for one below it on this stack. What is only
// `possible` lies behind another thread's wait, and with 0 workers that thread runs it itself.
bool may_run_pool_work(Context& context, Need need, WaitPowers powers) noexcept {
  if (need == Need::certain) return true;
  return powers.stands_in && (need == Need::alternative || context.runtime.workers().count() != 0);
}

bool run_candidate(Context& context, Subgoals& subgoals, const Search::Entry& entry,
                   WaitPowers powers) {
  if (!powers.runs_pool_work || !subgoals.holds(entry.subgoal)) return false;
  const Subgoal& subgoal = subgoals[entry.subgoal];
  const bool is_certain = subgoal.key.need == Need::certain;
  if (!may_run_pool_work(context, subgoal.key.need, powers)) return false;

  const InheritedPriority priority{context};
  Node& node = *entry.node;
  if (subgoal.key.kind == Subgoal::Kind::queue && subgoal.key.node == &node) {
    context.flush_decrements();
    return serve_up_to_needed(subgoals, entry.subgoal, [&](Node& needed) {
      return subgoal.queue->run_ahead_of(context, needed);
    });
  }
  const State state = node.state().load();
  if (state.phase() == Phase::ready) return claim_and_run(context, node);
  Job* job = nullptr;
  if (node.kind() == Job::Kind::activation) {
    if (powers.takes_from_others) job = steal_fork_of(static_cast<ActivationNode&>(node));
  } else if (Group* const group = Group::in(node, state)) {
    job = powers.takes_from_others ? take_job_of(context, *group) : pop_job_of(context, *group);
  }
  const Handoff handoff =
      is_certain && powers.may_hand_off ? Handoff::to_waiter : Handoff::forbidden;
  return job != nullptr && run_job(context, *job, handoff);
}

// Whether one of the branches of a `when_any` ends by itself: a timer, or a task in the pool's
// hands.
bool has_branch_under_way(Node& first_of) {
  bool found = false;
  for_each_prerequisite(first_of, [&found](Node& branch) {
    const Phase phase = branch.state().load().phase();
    found |= branch.kind() == Job::Kind::task ? phase == Phase::ready || phase == Phase::running
                                              : branch.label().name() == delay_name.data();
  });
  return found;
}

// Tasks that the goal may not need come last. A waiter runs no branch of a `when_any`, unless the
// branch is in its own queue, and the wait would otherwise never end.
bool may_serve(Subgoals& subgoals, SubgoalId id, WaitPowers powers, bool is_idle) {
  const Subgoal::Key& key = subgoals[id].key;
  if (key.need == Need::certain) return true;
  return is_idle && (key.need == Need::possible || powers.stands_in ||
                     !has_branch_under_way(*subgoals[key.guard].key.node));
}

Progress serve_own_queue(Context& context, Search& search, WaitPowers powers, bool is_idle,
                         FunctionRef<bool()> is_over) {
  Subgoals& subgoals = search.subgoals();
  HeapVector<SubgoalId>& queues = search.named_queues();
  for (std::size_t at = queues.size(); at-- != 0;) {
    const SubgoalId id = queues[at];
    if (!subgoals.holds(id)) {
      queues[at] = queues.back();
      queues.pop_back();
      continue;
    }
    auto& queue = static_cast<NamedQueue&>(*subgoals[id].queue);
    if (!queue.named().consumer().is_open_to(&context) || queue.is_held_up_by(context) ||
        !may_serve(subgoals, id, powers, is_idle)) {
      continue;
    }
    if (!powers.runs_own_queues) return Progress::lacks_stack;
    const auto enough = [&] { return is_over() || !subgoals.holds(id); };
    const auto serve = [&](Node& needed) {
      return serve_queue_up_to(context, queue, needed, enough);
    };
    if (serve_up_to_needed(subgoals, id, serve)) return Progress::ran;
  }
  return Progress::none;
}

}  // namespace

Progress run_needed_work(Context& context, Search& search, WaitPowers powers, bool has_own_work,
                         FunctionRef<bool()> is_over) {
  while (!is_over()) {
    const Search::Entry* const candidate = search.candidate();
    if (search.has_unexplored() && (has_own_work || candidate == nullptr)) {
      search.explore_next();
      continue;
    }
    if (has_own_work) {
      const Progress progress =
          serve_own_queue(context, search, powers, candidate == nullptr, is_over);
      if (progress != Progress::none) return progress;
    }
    if (candidate == nullptr) break;
    if (run_candidate(context, search.subgoals(), *candidate, powers)) return Progress::ran;
    search.drop_candidate();
  }
  return Progress::none;
}

}  // namespace takt::detail
