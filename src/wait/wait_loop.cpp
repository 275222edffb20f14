#include "wait/wait_loop.hpp"

#include <algorithm>
#include <utility>

#include "base/errors.hpp"
#include "base/tuning.hpp"
#include "core/blocking.hpp"
#include "core/neighbours.hpp"
#include "core/sleep.hpp"
#include "dependency/stale_entries.hpp"
#include "exec/execute.hpp"
#include "exec/timers.hpp"
#include "named/pump.hpp"
#include "os/realtime.hpp"
#include "task/titles.hpp"
#include "wait/deadlock.hpp"

namespace takt::detail {
namespace {

Context* home_of(Context& context, const WaitOptions& options) noexcept {
  if (options.serves_all_of != nullptr) return options.serves_all_of;
  return context.identity.index.load(relaxed) != no_index ? &context : ContextTable::home();
}

}  // namespace

WaitLoop::WaitLoop(Context& context, Node& goal, ForkJob* fork, FunctionRef<bool()> is_reached,
                   const WaitOptions& options)
    : context_(context),
      home_(home_of(context, options)),
      goal_(goal),
      is_for_helpers_(fork != nullptr),
      is_reached_(is_reached),
      options_(options),
      stack_(stack_room(context)),
      powers_(present_powers()),
      search_(context, goal, fork),
      blocked_(context, fork != nullptr ? static_cast<Job&>(*fork) : goal),
      rescue_(context) {
  if (is_timed()) blocked_.excuse();
}

WaitEnd WaitLoop::run() {
  if (context_.activation == nullptr) note_location(context_, os::Clock::now());
  for (Spin spin{context_, is_for_helpers_ ? Spin::For::helpers : Spin::For::any_thread};;) {
    const bool worked = work();
    if (is_reached_()) return WaitEnd::reached;
    if (is_timed() && os::Clock::now() >= options_.deadline) return WaitEnd::timed_out;
    if (search_.take_sign_of_cycle()) check_for_deadlock();
    if (worked) {
      blocked_.reset();
    } else if (spin.pause() && !has_taker_for_core(spin) && !poll_for_rescue(spin.now())) {
      continue;
    } else {
      sleep();
      if (!is_for_helpers_ && context_.shutdown.must_give_up.exchange(false, seq_cst))
        return WaitEnd::gave_up;
    }
    spin.reset();
    rescue_.end();
  }
}

bool WaitLoop::is_over() const {
  return is_reached_() || (is_timed() && os::Clock::now() >= options_.deadline);
}

// Work is left to other threads as soon as the stack has no ample room for it. What no other
// thread can take may use more, and all of it if the wait cannot refuse.
WaitPowers WaitLoop::present_powers() const noexcept {
  const bool stands_in =
      context_.runtime.workers().count() == 0 || pool_health_ == WorkerPool::Health::exhausted;
  const bool is_alone = stands_in || pool_health_ == WorkerPool::Health::at_cap;
  const bool has_room = stack_ != StackRoom::exhausted || is_for_helpers_ || options_.in_destructor;
  return {
      .runs_pool_work = stack_ == StackRoom::ample || (is_alone && has_room),
      .runs_own_queues = has_room,
      .stands_in = stands_in,
      .may_hand_off = !is_timed() && options_.serves_all_of == nullptr,
      .takes_from_others = !context_.runtime.is_realtime() || os::is_realtime_thread() || is_alone};
}

bool WaitLoop::work() {
  if (const WaitPowers now = present_powers(); std::exchange(powers_, now) != now)
    search_.restart();
  if (!helps()) return false;
  if (powers_.stands_in) context_.runtime.services().timers->fire_due(context_);
  const auto is_done = [this] { return is_over(); };
  const bool served = options_.serves_all_of != nullptr && powers_.runs_own_queues &&
                      (context_.flush_decrements(), serve_queues(*home_, is_done));

  has_own_work_ = has_queued_work(context_);
  has_home_work_ = home_ == &context_ ? has_own_work_ : home_ != nullptr && has_queued_work(*home_);
  search_.set_thorough(has_own_work_ || has_home_work_ || powers_.stands_in);
  search_.collect_notices();
  // While there is work at hand the notices can wait, and each node that stays among them is one
  // that need not be subscribed to again.
  if (has_own_work_ || search_.candidate() == nullptr) search_.read_notices();
  const Progress progress = run_needed_work(context_, search_, powers_, has_own_work_, is_done);
  if (progress == Progress::ran) return true;
  context_.flush_decrements();
  if (progress == Progress::lacks_stack) refuse_to_nest();
  return do_other_work() || served;
}

bool WaitLoop::do_other_work() {
  const auto must_stop = [this] {
    return is_over() || search_.has_notice() || !search_.is_held_up_outside();
  };
  if ((!has_home_work_ && !powers_.stands_in) || !powers_.runs_own_queues || must_stop())
    return false;
  const bool served = has_home_work_ && serve_queues(*home_, must_stop);
  return (powers_.stands_in && !must_stop() && run_any_task(context_)) || served;
}

// A loop cannot throw while it has helpers, so it leaves that to their waits.
void WaitLoop::check_for_deadlock() {
  has_checked_for_deadlock_ = true;
  if (!is_for_helpers_ && !is_timed() && context_.activation != nullptr)
    refuse_deadlock(context_, goal_, options_.in_destructor);
}

void WaitLoop::refuse_to_nest() const {
  raise("waits are nested too deeply: this thread's stack has no room for what " +
        quoted_node(goal_) + " needs, and no other thread can run it");
}

// Spinning on would leave the core idle while work is queued.
bool WaitLoop::has_taker_for_core(const Spin& spin) const noexcept {
  if (spin.spins() % tuning::spins_before_lending != 0 || is_timed()) return false;
  Runtime& runtime = context_.runtime;
  const IdleState::State idle = runtime.workers().idle();
  return !runtime.is_realtime() && !runtime.workers().has_idle_worker() &&
         idle.awake() == idle.target() && runtime.services().worker_pool->can_replace(context_) &&
         has_live_frame_work(context_);
}

void WaitLoop::sleep() {
  if (!helps()) search_.subscribe_to_goal_alone();
  if (search_.has_postponed() && !has_checked_for_deadlock_) check_for_deadlock();
  const bool is_held_up_outside = helps() && search_.is_held_up_outside();
  const bool serves_any =
      home_ != nullptr && (is_held_up_outside || options_.serves_all_of != nullptr);
  const bool is_alone = powers_.stands_in || pool_health_ == WorkerPool::Health::at_cap;
  if ((serves_any && has_home_work_ && !powers_.runs_own_queues) ||
      (is_alone && !powers_.runs_pool_work && has_any_task(context_))) {
    refuse_to_nest();
  }

  // Once a queue has work the search is thorough, and hears of needed tasks from their nodes.
  const bool awaits_posts = home_ != nullptr && helps() && (serves_any || !has_home_work_);
  const bool forwards = awaits_posts && home_ != &context_;
  if (forwards) forward_wake_ups(*home_, &context_.parker);
  if (may_sleep(awaits_posts, powers_.stands_in && is_held_up_outside)) block(is_held_up_outside);
  if (forwards) forward_wake_ups(*home_, nullptr);
}

bool WaitLoop::may_sleep(bool awaits_posts, bool awaits_pool_work) {
  if (awaits_posts) request_wake_ups(*home_);
  if (awaits_pool_work) context_.runtime.request_pool_wake_up();
  full_fence();
  if (is_reached_() || search_.has_notice()) return false;
  if (!helps()) return true;
  return !search_.has_unexplored() && search_.candidate() == nullptr &&
         (has_own_work_ || !has_queued_work(context_)) &&
         !(awaits_posts && has_queued_work(*home_)) &&
         !(awaits_pool_work && has_any_task(context_));
}

// Leaving its place takes a mutex, and may start a thread. A real-time worker does without that
// while it would itself run whatever its goal needs, since nothing then depends on a standby
// thread.
bool WaitLoop::keeps_place(bool is_held_up_outside) const noexcept {
  return context_.runtime.is_realtime() && home_ == &context_ && !is_timed() &&
         powers_.runs_pool_work && !is_held_up_outside && !search_.has_postponed() &&
         pool_health_ == WorkerPool::Health::running && !powers_.stands_in;
}

void WaitLoop::block(bool is_held_up_outside) {
  Runtime& runtime = context_.runtime;
  const BlockedWorker worker{Blocked::in_takt, keeps_place(is_held_up_outside) ? nullptr : home_};
  // As the last thread of the pool, it must first see what it can do by itself.
  if (home_ == &context_ && !is_timed() &&
      std::exchange(pool_health_, worker.health()) != worker.health())
    return;

  // A task of another scheduler that has called this wait is blocked where that one cannot see.
  const bool blocks_outer = !is_for_helpers_ || is_held_up_outside;
  if (blocks_outer) begin_blocking(&runtime);
  // A time-out could be a time slice late if a standby thread had the CPU.
  if (!is_timed() && (home_ == nullptr || !home_->is_worker()) &&
      !context_.location.has_given_cpu.load(relaxed))
    runtime.services().worker_pool->lend_core(context_);
  context_.shutdown.asleep_in_wait.store(!is_for_helpers_, seq_cst);
  const os::Deadline next_timer =
      powers_.stands_in ? runtime.services().timers->next_due() : os::never;
  sleep_until(std::min(options_.deadline, next_timer));
  context_.shutdown.asleep_in_wait.store(false, seq_cst);
  runtime.workers().end_loan(context_);
  reclaim_cpu(context_);
  if (blocks_outer) end_blocking(&runtime);
}

bool WaitLoop::poll_for_rescue(os::Deadline now) noexcept {
  return rescue_.poll(now, [this] { return is_reached_() || search_.has_notice(); });
}

// Nothing wakes a thread when another is preempted, so during a frame it looks for itself.
void WaitLoop::sleep_until(os::Deadline deadline) noexcept {
  for (os::Deadline now = os::Clock::now();
       now + tuning::rescue_interval < deadline && rescue_.is_worth_polling(now);) {
    if (blocked_.sleep(now + tuning::rescue_interval)) return;
    now = os::Clock::now();
    poll_for_rescue(now);
  }
  blocked_.sleep(deadline);
}

}  // namespace takt::detail
