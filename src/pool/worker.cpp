#include "pool/worker.hpp"

#include <string>
#include <utility>

#include "base/errors.hpp"
#include "core/runtime.hpp"
#include "core/spin.hpp"
#include "dependency/group.hpp"
#include "exec/execute.hpp"
#include "exec/group_jobs.hpp"

namespace takt::detail {

Worker::Worker(Runtime& runtime, int index)
    : runtime_(&runtime),
      workers_(&runtime.workers()),
      thread_(runtime),
      context_(&thread_.context()),
      pacer_(context_->counters.tasks) {
  context_->worker = index;
}

// It counts as awake from now, since the first thing that it does is to look for work.
void Worker::start(ThreadRole role) {
  const int index = context_->worker;
  std::string name =
      (role == ThreadRole::worker ? "takt-worker-" : "takt-standby-") + std::to_string(index);
  workers_->idle_.take_place();
  OnExit undo{[this] {
    workers_->idle_.lend_place();
    workers_->look_again(*context_);
  }};
  thread_.start({.name = std::move(name), .role = role, .index = index}, [this] { work(); });
  undo.dismiss();
}

void Worker::work() noexcept {
  for (;;) {
    Job* job = workers_->idle().has_surplus() ? nullptr : find();
    if (job == nullptr) job = search();
    if (job == nullptr) return;
    run_job(*context_, *job, Handoff::allowed);
  }
}

Job* Worker::find() noexcept {
  RunQueues& run_queues = context_->run_queues;
  Job* job = runtime_->steal_ring().take_urgent(run_queues);
  if (job == nullptr && context_->streak >= longest_streak && must_make_way(*context_))
    job = make_way();
  if (job == nullptr) job = run_queues.tasks(Priority::normal).pop();
  // It stands back as a searcher, or producers would wake another thief in its place.
  if (job == nullptr && pacer_.is_too_eager()) return nullptr;
  if (job == nullptr) job = steal();
  if (job == nullptr) return find_background();
  ++context_->streak;
  if (context_->has_permit) workers_->return_permit(*context_);
  return job;
}

// The clock spares it only its own older work. Other threads' must not pile up meanwhile.
Job* Worker::make_way() noexcept {
  Context& self = *context_;
  self.streak = 0;
  const auto has_backlog = [&self](RunQueues& run_queues) {
    return &run_queues != &self.run_queues && !run_queues.tasks(Priority::normal).empty();
  };
  if (!StealRing::any_from(self.run_queues, has_backlog)) self.made_way_at = ticks();
  return StealRing::steal_in_turn(self.run_queues, Priority::normal);
}

Job* Worker::steal() noexcept {
  const auto [job, tasks] = StealRing::steal(context_->run_queues, Priority::normal);
  if (tasks == nullptr || steal_more_like(*context_, *job, *tasks)) return job;
  // The pacer goes by the clock, which must have no say under a seed.
  if (!runtime_->schedule().is_on()) pacer_.stole_from(*tasks);
  return job;
}

// Oldest first, even from its own deque, so that a task which posts itself again takes its turn.
Job* Worker::find_background() noexcept {
  Context& self = *context_;
  if (self.has_permit && workers_->permits_taken_.load(seq_cst) > workers_->permit_limit()) {
    workers_->return_permit(self);
  }
  if (!self.has_permit && !(StealRing::has_work(self.run_queues, Priority::background) &&
                            workers_->take_permit(self))) {
    return nullptr;
  }
  Job* const job = StealRing::steal_in_turn(self.run_queues, Priority::background);
  if (job == nullptr) workers_->return_permit(self);
  return job;
}

// Gives null only when the scheduler has closed.
Job* Worker::search() noexcept {
  Group::flush_decrements(*context_);
  if (context_->has_permit) workers_->return_permit(*context_);
  bool searching = false;
  if (workers_->counts_searchers()) {
    searching = workers_->idle_.begin_search(workers_->most_searchers());
  } else if (Job* const job = search_for_a_while()) {
    return job;
  }
  for (;; searching = true) {
    if (Job* const job = searching ? search_for_a_while() : nullptr) {
      if (workers_->idle_.end_search().wants_worker()) workers_->look_again(*context_);
      return job;
    }
    if (!sleep(searching)) return nullptr;
    workers_->wake_for_frame();
  }
}

Job* Worker::search_for_a_while() noexcept {
  if (const int cpu = os::current_cpu(); context_->cpu.load(relaxed) != cpu) {
    context_->cpu.store(cpu, relaxed);
  }
  context_->is_searching.store(true, relaxed);
  const OnExit done{[this] { context_->is_searching.store(false, relaxed); }};
  pacer_.wait([this] { return runtime_->steal_ring().may_have_urgent(); });
  for (Spin spin{*runtime_, Spin::For::pool_work}; !workers_->idle().has_surplus();) {
    if (Job* const job = find()) return job;
    pacer_.looked_in_vain();
    if (!spin.pause()) break;
  }
  return nullptr;
}

bool Worker::sleep(bool searching) noexcept {
  context_->cpu.store(Context::none, relaxed);
  context_->run_queues.rest();
  const OnExit resume{[this] { context_->run_queues.resume(); }};
  workers_->idle_.fall_asleep(context_->worker, searching);
  workers_->look_again(*context_);
  while (!runtime_->is_closed()) {
    if (!workers_->idle_.is_asleep(context_->worker)) return true;
    context_->sleep();
  }
  return false;
}

}  // namespace takt::detail
