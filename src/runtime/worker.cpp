#include "runtime/worker.hpp"

#include <algorithm>
#include <string>

#include "runtime/crew.hpp"
#include "runtime/errors.hpp"
#include "runtime/execute.hpp"
#include "runtime/presence.hpp"
#include "runtime/runtime.hpp"
#include "runtime/spin.hpp"

namespace takt::detail {

Worker::Worker(Runtime& runtime, int index)
    : runtime_(&runtime), workers_(&runtime.workers()), context_(&runtime.contexts().reserve()) {
  context_->worker = index;
  entry_.info.index = index;
}

void Worker::start(ThreadRole role) {
  entry_.info.role = role;
  entry_.info.name = (role == ThreadRole::worker ? "takt-worker-" : "takt-standby-") +
                     std::to_string(entry_.info.index);
  Roster& roster = runtime_->roster();
  roster.expect();
  OnExit undo{[&roster] { roster.stop_expecting(); }};
  if (const std::error_code error =
          thread_.start(runtime_->config().stack_size, [this] { main(); })) {
    raise("cannot start thread " + entry_.info.name + ": " + error.message());
  }
  undo.dismiss();
}

void Worker::main() noexcept {
  const Config& config = runtime_->config();
  Roster& roster = runtime_->roster();
  runtime_->prepare_thread(entry_.info);
  runtime_->contexts().bind(*context_);
  this_thread.home = context_;
  context_->thread_index.store(entry_.info.index, seq_cst);
  {
    const Presence presence{*context_};
    workers_->idle_.take_place();
    roster.join(entry_);
    roster.stop_expecting();
    if (config.on_thread_start) config.on_thread_start(entry_.info);
    work();
  }
  if (config.on_thread_end) config.on_thread_end(entry_.info);
  roster.leave(entry_);
  Contexts::retire(*context_);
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
  Lanes& lanes = context_->lanes;
  Job* job = runtime_->pool().take_urgent(lanes);
  if (job == nullptr && context_->streak >= longest_streak) {
    context_->streak = 0;
    job = Pool::steal_in_turn(lanes, Priority::normal);
  }
  if (job == nullptr) job = lanes.tasks(Priority::normal).pop();
  if (job == nullptr) job = Pool::steal(lanes, Priority::normal);
  if (job == nullptr) return find_background();
  ++context_->streak;
  if (context_->has_permit) workers_->return_permit(*context_);
  return job;
}

// Oldest first, even from its own deque, so that a task which posts itself again takes its turn.
Job* Worker::find_background() noexcept {
  Context& self = *context_;
  if (self.has_permit && workers_->permits_taken_.load(seq_cst) > workers_->permit_limit()) {
    workers_->return_permit(self);
  }
  if (!self.has_permit &&
      !(Pool::has_work(self.lanes, Priority::background) && workers_->take_permit(self))) {
    return nullptr;
  }
  Job* const job = Pool::steal_in_turn(self.lanes, Priority::background);
  if (job == nullptr) workers_->return_permit(self);
  return job;
}

// Gives null only when the scheduler has closed.
Job* Worker::search() noexcept {
  Crew::settle(*context_);
  if (context_->has_permit) workers_->return_permit(*context_);
  // More searchers than CPUs would only keep each other, and the threads with work, from running.
  bool searching = workers_->idle_.begin_search(std::max(1, runtime_->usable_cpus() - 1));
  for (;; searching = true) {
    if (Job* const job = searching ? search_for_a_while() : nullptr) {
      if (workers_->idle_.end_search().wants_worker()) workers_->look_again(*context_);
      return job;
    }
    if (!sleep(searching)) return nullptr;
  }
}

Job* Worker::search_for_a_while() noexcept {
  for (Spin spin{*runtime_}; !workers_->idle().has_surplus();) {
    if (Job* const job = find()) return job;
    if (!spin.pause()) break;
  }
  return nullptr;
}

bool Worker::sleep(bool searching) noexcept {
  workers_->idle_.fall_asleep(context_->worker, searching);
  workers_->look_again(*context_);
  while (!runtime_->is_closed()) {
    if (!workers_->idle_.is_asleep(context_->worker)) return true;
    context_->sleep();
  }
  return false;
}

}  // namespace takt::detail
