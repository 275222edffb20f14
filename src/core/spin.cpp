#include "core/spin.hpp"

#include <algorithm>
#include <utility>

#include "base/cpu.hpp"
#include "base/tuning.hpp"
#include "core/neighbours.hpp"
#include "core/runtime.hpp"

namespace takt::detail {

bool Spin::pause() noexcept {
  if (context_->runtime.is_realtime()) return pause_in_real_time();
  if (spins_ % tuning::spins_per_clock_reading == 0 || yields_ == Yields::always) {
    now_ = os::Clock::now();
    const bool is_first = spins_ == 0;
    if (is_first) {
      began_ = looked_ = polled_ = now_;
      context_->runtime.recount_cpus(now_);
      note_location(*context_, now_);
    }
    if (!goes_on()) return false;
    const bool is_due = now_ - looked_ >= tuning::yield_interval;
    if (is_due) looked_ = now_;
    if (is_due || yields_ == Yields::always || (is_first && awaited_ == For::pool_work))
      yields_ = look_around();
    if (yields_ == Yields::always || (is_due && yields_ == Yields::now_and_then)) os::yield();
  }
  ++spins_;
  cpu_relax();
  return true;
}

// It makes no system call. A yield would not let an ordinary thread run, so the spin is kept short.
bool Spin::pause_in_real_time() noexcept {
  if (spins_ % tuning::spins_per_clock_reading == 0) {
    const os::Deadline before = std::exchange(now_, os::Clock::now());
    if (spins_ == 0) began_ = now_;
    const bool is_allowed =
        awaited_ == For::pool_work
            ? context_->worker.spin_allowance.spend(now_ - std::max(before, began_))
            : now_ - began_ < tuning::longest_realtime_spin;
    if (!is_allowed || !goes_on() || context_->runtime.usable_cpus() == 1) return false;
  }
  ++spins_;
  cpu_relax();
  return true;
}

Spin::Yields Spin::look_around() noexcept {
  Runtime& runtime = context_->runtime;
  if (runtime.usable_cpus() == 1) return Yields::always;
  note_location(*context_, now_);
  if (is_in_frame_ && context_->worker.is_searcher() && yields_ == Yields::never &&
      now_ - polled_ >= tuning::rescue_interval) {
    polled_ = now_;
    give_cpu_to_named_thread(*context_);  // and then the worker shares its CPU, and leaves
  }
  const Neighbours neighbours{*context_, now_};
  if (!neighbours.shares_cpu())
    return may_keep_cpu(neighbours) ? Yields::never : Yields::now_and_then;
  // The CPU that takt has left free may be another program's, which a worker can best afford.
  if (context_->is_worker() && leave_shared_cpu(*context_, now_)) return Yields::now_and_then;
  // An outside thread that was here may be asleep by now, unless it has a frame to meet.
  return now_ < runtime.frames().ready_until() ? Yields::always : Yields::now_and_then;
}

// If none of the scheduler's threads needs this CPU, only another program could gain by a yield,
// and that would keep the CPU for the rest of the frame.
bool Spin::may_keep_cpu(const Neighbours& neighbours) const noexcept {
  Runtime& runtime = context_->runtime;
  if (now_ >= runtime.frames().ready_until()) return false;
  if (runtime.is_isolated_frame_open() && context_->identity.index.load(relaxed) != no_index)
    return awaited_ != For::any_thread;
  return runtime.migrator().can_pull() && neighbours.all_fit() && !runtime.is_named_thread_waking();
}

// After a frame comes a pause, so a worker that has seen one end does not spin on.
bool Spin::goes_on() noexcept {
  Runtime& runtime = context_->runtime;
  if (runtime.is_stopping() || runtime.schedule().is_on()) return false;
  if (awaited_ == For::pool_work && now_ < runtime.frames().ready_until())
    return is_in_frame_ = true;
  return !is_in_frame_ && now_ - began_ < runtime.spin().nanoseconds();
}

}  // namespace takt::detail
