#include "pool/worker.hpp"

#include <array>
#include <utility>

#include "base/tuning.hpp"
#include "core/neighbours.hpp"
#include "core/sleep.hpp"
#include "core/spin.hpp"
#include "exec/execute.hpp"
#include "exec/group_jobs.hpp"
#include "exec/trimmer.hpp"

namespace takt::detail {

Worker::Worker(Context& context) noexcept
    : context_(&context),
      runtime_(&context.runtime),
      workers_(&runtime_->workers()),
      is_realtime_(runtime_->is_realtime()),
      backoff_(context.trace.counters.tasks) {}

Worker::Exit Worker::run(WhenIdle when_idle) noexcept {
  when_idle_ = when_idle;
  for (;;) {
    if (context_->location.must_leave.load(relaxed) ||
        workers_->idle().awake() > workers_->places()) [[unlikely]] {
      make_way();
    }
    Job* job = workers_->idle().has_surplus() ? nullptr : find(Reach::nearby);
    if (job == nullptr) job = search();
    if (job == nullptr) return exit_;
    show(context_->worker.has_permit ? Location::Doing::background_work
                                     : Location::Doing::frame_work);
    run_job(*context_, *job, Handoff::to_worker);
    runtime_->services().trimmer->trim_if_overdue(*context_);
  }
}

void Worker::rouse() noexcept {
  is_roused_.store(true, seq_cst);
  context_->parker.unpark();
}

// A waiter may want its CPU back. The decrements may be what wakes it, so they come before the
// worker takes another job. A worker that is surplus makes way by going to sleep.
TAKT_SLOW_PATH void Worker::make_way() noexcept {
  context_->flush_decrements();
  Location& location = context_->location;
  if (workers_->idle().has_surplus() || !location.must_leave.exchange(false, relaxed)) return;
  show(Location::Doing::nothing);
  const std::array here{os::current_cpu()};
  runtime_->migrator().leave(*context_, here);
  note_location(*context_, os::Clock::now());
}

void Worker::show(Location::Doing doing) noexcept {
  Atomic<Location::Doing>& shown = context_->location.doing;
  if (shown.load(relaxed) != doing) shown.store(doing, relaxed);
}

Job* Worker::find(Reach reach) noexcept {
  RunQueues& own = context_->run_queues;
  WorkerState& self = context_->worker;
  // An ordinary thread may be preempted with its deque frozen, and the thief then waits for it. No
  // callback must be waiting for that thief's decrements.
  if (is_realtime_) context_->flush_decrements();
  Job* job = runtime_->steal_ring().take_urgent(own);
  if (job == nullptr && self.streak >= tuning::longest_streak) {
    self.streak = 0;
    job = StealRing::steal_in_turn(own, Priority::normal);
  }
  if (job == nullptr) job = own.tasks(Priority::normal).pop();
  // It backs off in its search, where it keeps producers from waking another thief in its place.
  if (job == nullptr && backoff_.is_too_eager()) return nullptr;
  if (job == nullptr) job = steal(reach);
  if (job == nullptr && (self.has_permit || StealRing::has_work(own, Priority::background))) {
    if (reach != Reach::all) job = steal(Reach::all);  // all normal work comes first
    if (job == nullptr) return find_background();
  }
  if (job == nullptr) return nullptr;
  ++self.streak;
  if (self.has_permit) workers_->return_permit(*context_);
  return job;
}

Job* Worker::steal(Reach reach) noexcept {
  RunQueues& own = context_->run_queues;
  RunQueues* const called_to = std::exchange(called_to_, nullptr);
  last_stolen_ = called_to != nullptr ? StealRing::steal_from(own, *called_to, Priority::normal)
                                      : StealRing::Stolen{};
  if (last_stolen_.job == nullptr) last_stolen_ = StealRing::steal(own, Priority::normal, reach);
  const auto [job, tasks, victim] = last_stolen_;
  if (job != nullptr && victim->owner() != context_ &&
      victim->owner()->location.cpu.load(relaxed) == os::current_cpu()) [[unlikely]] {
    leave_shared_cpu(*context_, os::Clock::now());
  }
  if (tasks == nullptr || steal_more_like(*context_, *job, *tasks)) return job;
  // Backing off goes by the clock, which must have no say under a seed. It also spins.
  if (!runtime_->schedule().is_on() && !is_realtime_) backoff_.stole_from(*tasks);
  return job;
}

// Oldest first, even from its own deque, so that a task which reposts itself starves no other.
Job* Worker::find_background() noexcept {
  Context& self = *context_;
  if (self.worker.has_permit && workers_->must_return_permit()) workers_->return_permit(self);
  if (!self.worker.has_permit && !workers_->take_permit(self)) return nullptr;
  Job* const job = StealRing::steal_in_turn(self.run_queues, Priority::background);
  if (job == nullptr) workers_->return_permit(self);
  return job;
}

// Gives null only when `run` must return.
Job* Worker::search() noexcept {
  context_->flush_decrements();
  show(Location::Doing::nothing);
  if (context_->worker.has_permit) workers_->return_permit(*context_);
  for (;;) {
    const auto [job, is_surplus] = search_for_a_while();
    if (job != nullptr) {
      pass_search_on();
      return job;
    }
    if (!sleep(is_surplus)) return nullptr;
    // Real-time workers sleep in mid-frame, and would then wake each other in turn until it ends.
    if (!is_realtime_) runtime_->wake_for_frame();
  }
}

// A worker that has just been woken looks everywhere once, and is then like any other.
Worker::SearchEnd Worker::search_for_a_while() noexcept {
  WorkerState& self = context_->worker;
  if (!is_counted_) take_role();
  if (!is_counted_ && !self.is_searcher() && !runtime_->has_cpu_to_spare()) return {};
  backoff_.wait([this] { return runtime_->steal_ring().may_have_urgent(); });
  Spin spin{*context_, Spin::For::pool_work};
  for (bool may_spin = true; may_spin; may_spin = may_spin && spin.pause()) {
    Reach reach = Reach::all;
    if (self.is_searcher()) {
      reach = plan_search(spin);
    } else if (!is_counted_) {
      if (!runtime_->has_cpu_to_spare()) break;
      may_spin = await_call(spin);
      // Its last look goes everywhere, in case the searcher has been preempted.
      if (may_spin && !self.is_searcher()) reach = Reach::nearby;
    }
    if (workers_->idle().has_surplus()) return {.is_surplus = true};
    if (context_->location.must_leave.load(relaxed)) make_way();
    if (Job* const job = find(reach)) return {job};
    backoff_.looked_in_vain();
    take_role();
  }
  return {};
}

// It becomes the searcher if there is none. Only the searcher stays counted as searching, and it is
// counted only if that keeps a sleeper from being woken, as every thread reads that count's line.
void Worker::take_role() noexcept {
  WorkerState& self = context_->worker;
  IdleState& idle = workers_->idle_state();
  if (!self.is_searcher()) self.search = workers_->search_token().take(self.index);
  if (is_counted_ && !self.is_searcher()) {
    is_counted_ = false;
    idle.end_search();  // the searcher looks again in its place
  } else if (!is_counted_ && self.is_searcher() && idle.state().has_free_place()) {
    is_counted_ = true;
    idle.begin_search();
  }
}

// A thread that forks calls workers itself. A searcher that raced them to the forks would only turn
// them away, so it mostly leaves those deques alone.
StealRing::Reach Worker::plan_search(const Spin& spin) noexcept {
  if (spin.spins() % tuning::searches_per_heartbeat != 0)
    return workers_->on_call().empty() ? Reach::all : Reach::all_tasks;
  context_->worker.search = workers_->search_token().beat(context_->worker.search);
  return Reach::all;
}

// Returns when it is called, or must search or move. False if it is time to sleep.
bool Worker::await_call(Spin& spin) noexcept {
  WorkerState& self = context_->worker;
  OnCallSet<RunQueues>& on_call = workers_->on_call();
  SearchToken& token = workers_->search_token();
  on_call.join(self.index);  // a searcher that stops sees this worker, or this sees it gone
  SearchToken::Mark seen = token.mark();
  os::Deadline due = os::Clock::now() + tuning::on_call_patience;
  bool may_spin = true;
  while (may_spin && seen != SearchToken::Mark::free && !self.is_searcher() &&
         !on_call.is_called(self.index) && !context_->location.must_leave.load(relaxed)) {
    may_spin = spin.pause();
    if (spin.now() < due) continue;
    due = spin.now() + tuning::on_call_patience;
    self.search = token.take(self.index, seen);  // if its heart has not beaten since
    seen = token.mark();
  }
  called_to_ = on_call.leave(self.index);
  return may_spin;
}

// It has been woken or called in place of any other worker, so it must now bring in the next. If it
// has left tasks behind it calls two, and so a long queue reaches all workers in logarithmic time.
void Worker::pass_search_on() noexcept {
  if (std::exchange(is_counted_, false)) workers_->idle_state().end_search();
  const StealRing::Stolen stolen = std::exchange(last_stolen_, {});
  const bool has_left_tasks =
      stolen.tasks != nullptr && !workers_->on_call().empty() && stolen.tasks->has_item();
  const bool has_called =
      hand_over(stolen.victim != nullptr ? *stolen.victim : context_->run_queues,
                has_left_tasks ? tuning::most_woken_at_once : 0);
  if (!has_called) workers_->look_again(*context_);
}

// Gives up the token, and calls `count` workers to `victim`, or at least one if nobody searches.
// False if it called none.
bool Worker::hand_over(RunQueues& victim, int count) noexcept {
  WorkerState& self = context_->worker;
  SearchToken& token = workers_->search_token();
  if (self.is_searcher()) token.give_up(std::exchange(self.search, SearchToken::Mark::free));
  if (count == 0 && token.mark() == SearchToken::Mark::free) count = 1;
  return workers_->call(*context_, victim, count) != 0;
}

void Worker::park(os::Deadline deadline) noexcept {
  const os::Deadline began = is_realtime_ ? os::Clock::now() : os::Deadline{};
  detail::sleep(*context_, deadline);
  if (!is_realtime_) return;
  context_->worker.spin_allowance.renew(os::Clock::now() - began);
  runtime_->worker_priority().follow_attached_threads(*context_);
}

// True if it is to search again. One that was surplus does not sleep if another has meanwhile.
bool Worker::sleep(bool is_surplus) noexcept {
  IdleState& idle = workers_->idle_state();
  const int index = context_->worker.index;
  if (Trimmer& trimmer = *runtime_->services().trimmer; trimmer.wants_idle_worker(*context_)) {
    pass_search_on();
    trimmer.trim_while_idle(*context_);
  }

  if (workers_->idle().has_surplus()) give_cpu_to_displaced(*context_);
  if (!is_surplus) {
    idle.fall_asleep(index, is_counted_);
  } else if (!idle.fall_asleep_if_surplus(index, is_counted_)) {
    return true;
  }
  is_counted_ = false;
  hand_over(context_->run_queues, 0);
  workers_->look_again(*context_, WakeOn::any_cpu);
  os::Deadline deadline =
      when_idle_ == WhenIdle::times_out ? os::Clock::now() + tuning::standby_idle_time : os::never;
  while (!runtime_->is_closed()) {
    if (!idle.is_asleep(index)) return is_counted_ = true;
    const bool is_late = deadline != os::never && os::Clock::now() >= deadline;
    if (is_late || is_roused_.load(seq_cst)) {
      if (idle.wake_self(index)) {
        exit_ = is_roused_.exchange(false, seq_cst) ? Exit::woken : Exit::timed_out;
        is_counted_ = true;
        pass_search_on();
        return false;
      }
      // The producer that is picking a sleeper may yet pick one that has just fallen asleep.
      deadline = os::Clock::now() + tuning::standby_idle_time;
    }
    context_->location.must_leave.store(false, relaxed);
    park(deadline);
  }
  exit_ = Exit::closed;
  return false;
}

}  // namespace takt::detail
