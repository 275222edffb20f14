#include "exec/execute.hpp"

#include <algorithm>
#include <utility>

#include "base/errors.hpp"
#include "core/activation.hpp"
#include "core/runtime.hpp"
#include "dependency/complete.hpp"
#include "dependency/group.hpp"
#include "dependency/link.hpp"
#include "dependency/pool_entry.hpp"
#include "dependency/stale_entries.hpp"

namespace takt::detail {
namespace {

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

// Goes on with each successor that is handed off.
TAKT_WHOLE_PATH TAKT_SLOW_PATH bool run_queued_node(Context& context, Job& entry,
                                                    Handoff handoff) noexcept {
  const Priority found_at = entry.priority();
  Node& first = redeem(context.heap, entry);
  if (!first.state().claim_from_deque(found_at)) {
    first.release(&context.heap);
    return false;
  }
  for (Node* node = &first; node != nullptr;) {
    std::exchange(node, run_claimed(context, *node, handoff))->release(&context.heap);
  }
  return true;
}

}  // namespace

bool run_job(Context& context, Job& job, Handoff handoff) noexcept {
  if (RawJob::group_of(job) != context.scheduling.deferred.group) context.flush_decrements();
  if (job.kind() == Job::Kind::raw_job) {
    static_cast<RawJob&>(job).run(context, handoff);
    return true;
  }
  return run_queued_node(context, job, handoff);
}

bool claim_and_run(Context& context, Node& node) {
  if (context.run_queues.tasks(node.priority()).pop_if_newest(&node) && run_job(context, node))
    return true;
  if (!node.state().claim(Phase::ready)) return false;
  context.flush_decrements();
  run_claimed(context, node);
  note_stale_entry(context);
  return true;
}

Node* run_claimed(Context& context, Node& node, Handoff handoff, Exceptions exceptions) {
  if (context.runtime.shutdown().cancels(context, node)) [[unlikely]] {
    end_unstarted(context, node);
    return nullptr;
  }
  if (node.kind() == Job::Kind::group_task) {
    Group::of(node).begin(context);
    return nullptr;
  }

  // Whoever launched the successor wrote that edge, and its line can come while the body runs.
  prefetch_to_write(node.successors().peek());
  ChildrenEdge* children_edge = nullptr;
  std::exception_ptr error;
  {
    Activation activation{context, node};
    const auto run = [&] { activation.call(context, node.body().run, node.storage()); };
    error = exceptions == Exceptions::caught ? guarded(run) : guarded_from_cancellation(run);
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
      context.flush_decrements();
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

}  // namespace takt::detail
