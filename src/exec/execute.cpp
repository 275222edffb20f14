#include "exec/execute.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <utility>

#include "base/errors.hpp"
#include "core/activation.hpp"
#include "dependency/group.hpp"
#include "dependency/link.hpp"
#include "named/pump.hpp"
#include "wait/search.hpp"

namespace takt::detail {
namespace {

// Sweeping more often holds less memory, and freezes the deques more.
constexpr std::size_t stale_entries_per_sweep = 256;

bool is_stale(Job& job) noexcept {
  return job.kind() != Job::Kind::raw_job && static_cast<Node&>(job).state().load().has_started();
}

void sweep(Context& context, JobDeque& deque) noexcept {
  std::array<Job*, 64> found{};
  for (JobDeque::Search search; !search.finished && !deque.empty();) {
    for (Job* job : std::span{found}.first(deque.extract(search, is_stale, found))) {
      static_cast<Node*>(job)->release(&context.heap);
    }
  }
}

// Its body has thrown, or has left children to complete after.
TAKT_SLOW_PATH void end_eventfully(Context& context, Node& node, std::exception_ptr error,
                                   ChildrenEdge* children_edge) noexcept {
  const Status status = error ? Status::failed : Status::done;
  if (error && node.kind() == Job::Kind::post) {
    node.queue() != nullptr ? node.queue()->escaped(context, error) : context.runtime.report(error);
  }
  if (error) node.set_error(std::move(error));
  if (children_edge != nullptr) return end_after_children(context, node, status, *children_edge);
  end_node(context, node, status);
}

TAKT_SLOW_PATH void keep_distance(Context& context, const Node& next) noexcept {
  Slab& slab = Slab::of(&next);
  if (slab.owner == nullptr || slab.owner == &context.heap || context.runtime.schedule().is_on())
    return;
  context.pacer.keep_distance(slab.allocated_since(&next), slab.owner->caught_up_by(), [&context] {
    return context.runtime.steal_ring().may_have_urgent();
  });
}

// Goes on with each successor that is handed off.
TAKT_WHOLE_PATH TAKT_SLOW_PATH bool run_queued_node(Context& context, Node& first,
                                                    Handoff handoff) noexcept {
  if (!first.state().claim(Phase::ready)) {
    first.release(&context.heap);
    return false;
  }
  for (Node* node = &first; node != nullptr;) {
    std::exchange(node, run_claimed(context, *node, handoff))->release(&context.heap);
    if (context.counters.tasks.value() % FollowerPacer::tasks_per_look == 0 && node != nullptr)
      keep_distance(context, *node);
  }
  return true;
}

}  // namespace

bool run_job(Context& context, Job& job, Handoff handoff) noexcept {
  if (RawJob::group_of(job) != context.deferred.group) Group::flush_decrements(context);
  if (job.kind() == Job::Kind::raw_job) {
    static_cast<RawJob&>(job).run(context, handoff);
    return true;
  }
  return run_queued_node(context, static_cast<Node&>(job), handoff);
}

TAKT_SLOW_PATH bool must_make_way(Context& context) noexcept {
  // Making way more often than this gains older work little, and scatters tiny tasks' memory.
  constexpr Ticks shortest_streak = roughly(std::chrono::microseconds{200});
  if (context.runtime.schedule().is_on() || ticks() - context.made_way_at > shortest_streak)
    return true;
  context.streak = 0;
  return false;
}

TAKT_SLOW_PATH bool may_begin_another_streak(Context& context, Priority priority) noexcept {
  if (context.wait != nullptr) return !context.wait->is_over() && !has_queued_work(context);
  if (priority == Priority::high || !must_make_way(context)) return true;
  if (StealRing::has_work(context.run_queues, Priority::normal)) return false;
  context.streak = 0;
  return true;
}

Node* run_claimed(Context& context, Node& node, Handoff handoff, Exceptions exceptions) {
  if (context.runtime.is_cancelling()) [[unlikely]] {
    end_unstarted(context, node);
    return nullptr;
  }
  if (node.kind() == Job::Kind::group_task) {
    Group::of(node).begin(context);
    return nullptr;
  }

  ChildrenEdge* children_edge = nullptr;
  std::exception_ptr error;
  {
    Activation activation{context, node, node.queue(), nullptr};
    const auto run = [&] { activation.call(context, node.body().run, node.storage()); };
    exceptions == Exceptions::caught ? static_cast<void>(error = guarded(run)) : run();
    children_edge = activation.take_children();
  }
  if (!error && children_edge == nullptr) return end_node(context, node, Status::done, handoff);
  end_eventfully(context, node, std::move(error), children_edge);
  return nullptr;
}

bool run_any_task(Context& context) noexcept {
  for (const Priority priority : all_priorities) {
    while (Job* const job =
               StealRing::steal_in_turn(context.run_queues, priority, StealRing::Take::tasks)) {
      const bool ran = run_job(context, *job);
      Group::flush_decrements(context);
      if (ran) return true;
    }
  }
  return false;
}

bool has_any_task(Context& context) noexcept {
  return std::ranges::any_of(all_priorities, [&](Priority priority) {
    return StealRing::has_work(context.run_queues, priority, StealRing::Take::tasks);
  });
}

void note_stale_entry(Context& context) noexcept {
  if (++context.stale_entries % stale_entries_per_sweep != 0) return;
  std::size_t queued = 0;
  StealRing::for_each_deque(context.run_queues, [&](JobDeque& deque) { queued += deque.size(); });
  // Only when that would halve the deques, which keeps the cost per entry constant.
  if (context.stale_entries < queued / 2) return;
  context.stale_entries = 0;
  StealRing::for_each_deque(context.run_queues, [&](JobDeque& deque) { sweep(context, deque); });
  for (const Priority priority : all_priorities)
    context.run_queues.tasks(priority).drop_newest_gaps();
}

}  // namespace takt::detail
