#include "core/spin.hpp"

#include "base/cpu.hpp"
#include "base/tuning.hpp"
#include "core/runtime.hpp"

namespace takt::detail {

bool Spin::pause() noexcept {
  if (spins_ % tuning::spins_per_clock_reading == 0 || shares_cpu_) {
    const os::Deadline now = os::Clock::now();
    const bool is_first = spins_ == 0;
    if (is_first) {
      began_ = yielded_ = now;
      runtime_->recount_cpus(now);
    }
    if (!goes_on(now)) return false;
    const bool is_due = now - yielded_ >= tuning::yield_interval;
    if (is_first || is_due || shares_cpu_) {
      shares_cpu_ = runtime_->usable_cpus() == 1 ||
                    (is_in_frame_ && runtime_->frames().has_thread_on(os::current_cpu()));
    }
    if (shares_cpu_ || (is_due && !has_cpu_to_itself())) os::yield();
    if (is_due) yielded_ = now;
  }
  ++spins_;
  cpu_relax();
  return true;
}

// Then only another program could gain by a yield, and that would keep the CPU for the whole frame.
bool Spin::has_cpu_to_itself() const noexcept {
  if (awaited_ == For::any_thread || !runtime_->is_isolated_frame_open()) return false;
  Context* const self = runtime_->contexts().find();
  if (self == nullptr || self->identity.index.load(relaxed) == no_index) return false;  // unplaced
  return !self->any_awake([self, cpu = os::current_cpu()](const Context& other) {
    return &other != self && other.identity.cpu.load(relaxed) == cpu;
  });
}

// After a frame comes a pause, so a worker that has seen one end does not spin on.
bool Spin::goes_on(os::Deadline now) noexcept {
  if (runtime_->is_stopping() || runtime_->schedule().is_on()) return false;
  if (awaited_ == For::pool_work && now < runtime_->frames().ready_until())
    return is_in_frame_ = true;
  return !is_in_frame_ && now - began_ < runtime_->spin().nanoseconds();
}

}  // namespace takt::detail
