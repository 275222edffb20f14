#include "runtime/stall.hpp"

#include <algorithm>
#include <mutex>
#include <utility>

#include "runtime/errors.hpp"
#include "runtime/runtime.hpp"
#include "takt/scheduler.hpp"

namespace takt::detail {
namespace {

const Stall* show(Context& context, const Stall* stall) noexcept {
  const std::lock_guard lock{context.inspection_lock};
  return std::exchange(context.stall, stall);
}

}  // namespace

void Stall::sleep(os::Deadline deadline) noexcept {
  if (since_ == os::Deadline{}) since_ = os::Clock::now();
  const os::Deadline alarm_time = alarm();
  const Stall* const outer = show(*context_, this);  // shutdown's driver runs tasks in its sleep
  context_->sleep(std::min(deadline, alarm_time));
  if (alarm_time != os::never && os::Clock::now() >= alarm_time) raise_alarm();
  show(*context_, outer);
}

// A report that was made during this stall has told of it already.
os::Deadline Stall::alarm() const noexcept {
  Runtime& runtime = context_->runtime;
  const Duration limit = runtime.config().watchdog;
  const bool is_set =
      limit != Duration::forever() && !is_excused_ && runtime.alarms().last.load(seq_cst) < since_;
  return is_set ? since_ + limit.nanoseconds() : os::never;
}

void Stall::raise_alarm() noexcept {
  Runtime& runtime = context_->runtime;
  std::unique_lock lock{runtime.alarms().mutex};
  if (runtime.alarms().last.load(seq_cst) >= since_) return;
  runtime.alarms().last.store(os::Clock::now(), seq_cst);
  static_cast<void>(guarded([&] {
    const std::string report = runtime.scheduler().explain_waits();
    lock.unlock();
    runtime.log(LogLevel::warning, "a wait has outlasted Config::watchdog.\n" + report);
  }));
}

}  // namespace takt::detail
