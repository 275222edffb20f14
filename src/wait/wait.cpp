#include "wait/wait.hpp"

#include <algorithm>

#include "base/errors.hpp"
#include "core/probe.hpp"
#include "core/runtime.hpp"
#include "core/spin.hpp"
#include "dependency/group.hpp"
#include "exec/execute.hpp"
#include "named/pump.hpp"
#include "pool/lending.hpp"

namespace takt::detail {
namespace {

// Waits that nest deeper than the stack allows leave the work to a thread with a fresh one.
constexpr std::uintptr_t least_stack_for_a_task = std::uintptr_t{64} * 1024;

// Fewer serves the thread's queues sooner, and delays the work that it waits for more.
constexpr unsigned rounds_per_turn = 8;

}  // namespace

Wait::End Wait::run() {
  const Probe probe{context_, Mark::wait_began, &blocked_.subject()};
  const bool has_role = context_.thread_index.load(relaxed) != Context::none;
  home_ = has_role ? &context_ : ContextTable::home();
  let_follower_catch_up();
  for (Spin spin{context_.runtime, Spin::For::any_thread};;) {
    const bool worked = do_some_work();
    if (related_.is_reached()) return End::reached;
    if (is_timed() && os::Clock::now() >= deadline_) return End::timed_out;
    if (worked) blocked_.reset();
    if (!worked && spin.pause()) continue;
    if (!worked && !sleep()) return End::gave_up;
    spin.reset();
  }
}

// A wait pays several times as much for a tiny task as a worker that follows successors does, and
// would take them out of that worker's hands.
void Wait::let_follower_catch_up() const noexcept {
  const Ticks by = context_.heap.caught_up_by().load(relaxed);
  if (by == 0 || is_timed()) return;
  const Ticks now = ticks();
  // It is past, or the clock has stepped back.
  if (by - now > FollowerPacer::longest_to_catch_up)
    return context_.heap.caught_up_by().store(0, relaxed);
  stand_back(now, by - now, [this] {
    return !related_.is_goal_blocked() || (home_ != nullptr && has_queued_work(*home_));
  });
}

bool Wait::has_workers() const noexcept { return context_.runtime.workers().count() != 0; }

bool Wait::has_stack_to_spare() const noexcept {
  // Under a sanitizer or on a fiber, this is not on the thread's stack, and the difference is huge.
  return reinterpret_cast<std::uintptr_t>(this) - context_.stack_limit > least_stack_for_a_task;
}

// Each kind of work comes before the next, but none can keep the next from its turn for ever.
bool Wait::do_some_work() {
  const bool stands_in = !has_workers();
  if (is_timed() && !stands_in) return false;
  if (stands_in) context_.runtime.timers().fire_due(context_);
  const bool helped = (stands_in || has_stack_to_spare()) && related_.run_some();
  const bool takes_turns = ++rounds_ % rounds_per_turn == 0;
  if (helped && !takes_turns) return true;

  Group::flush_decrements(context_);
  if (related_.is_reached()) return helped;
  const bool served =
      home_ != nullptr && serve_queues(*home_, [this] { return related_.is_over(); });
  if (!stands_in || helped || (served && !takes_turns)) return helped || served;
  return related_.is_reached() || related_.has_news() || run_any_task(context_) || served;
}

bool Wait::sleep() {
  related_.watch_goal();
  const bool stands_in = !has_workers();
  const bool serves = home_ != nullptr && (stands_in || !is_timed());
  const bool forwards = serves && home_ != &context_;

  if (forwards) home_->forward_wakes_to(&context_.parker);
  if (serves) request_wake_ups(*home_);
  if (stands_in) context_.runtime.request_pool_wake_up();
  full_fence();
  const bool helps = stands_in || (!is_timed() && has_stack_to_spare());
  if (!related_.is_reached() && !(helps && related_.has_news()) &&
      !(serves && has_queued_work(*home_)) && !(stands_in && has_any_task(context_))) {
    const Lending lending{Blocked::in_takt, home_};
    context_.asleep_in_wait.store(true, seq_cst);
    blocked_.sleep(stands_in ? std::min(deadline_, context_.runtime.timers().next_due())
                             : deadline_);
    context_.asleep_in_wait.store(false, seq_cst);
  }
  if (forwards) home_->forward_wakes_to(nullptr);
  return !context_.must_give_up.exchange(false, seq_cst);
}

}  // namespace takt::detail
