#include "wait/blocked_wait.hpp"

#include <algorithm>
#include <mutex>
#include <utility>

#include "base/errors.hpp"
#include "base/tuning.hpp"
#include "core/runtime.hpp"
#include "core/sleep.hpp"
#include "os/realtime.hpp"

namespace takt::detail {
namespace {

const BlockedWait* show(Context& context, const BlockedWait* blocked_wait) noexcept {
  const std::lock_guard lock{context.waiting.blocked_lock};
  return std::exchange(context.waiting.blocked, blocked_wait);
}

}  // namespace

bool BlockedWait::sleep(os::Deadline deadline) noexcept {
  if (since_ == os::Deadline{}) since_ = os::Clock::now();
  const os::Deadline alarm_time = alarm();
  if (os::is_realtime_thread()) {
    // Showing the wait takes a lock that the writer of a report holds for long.
    const os::Deadline hidden_until = std::min(alarm_time, since_ + tuning::realtime_wait_hidden);
    if (os::Clock::now() < hidden_until)
      return detail::sleep(*context_, std::min(deadline, hidden_until));
  }
  const BlockedWait* const outer =
      show(*context_, this);  // shutdown's driver runs tasks in its sleep
  const bool was_woken = detail::sleep(*context_, std::min(deadline, alarm_time));
  if (alarm_time != os::never && os::Clock::now() >= alarm_time) raise_alarm();
  show(*context_, outer);
  return was_woken;
}

// A report that was made while this wait was blocked has covered it already.
os::Deadline BlockedWait::alarm() const noexcept {
  Runtime& runtime = context_->runtime;
  const Duration limit = runtime.config().watchdog;
  const bool is_set = limit != Duration::forever() && !is_excused_ &&
                      runtime.services().watchdog->last.load(seq_cst) < since_;
  return is_set ? since_ + limit.nanoseconds() : os::never;
}

void BlockedWait::raise_alarm() noexcept {
  Runtime& runtime = context_->runtime;
  std::unique_lock lock{runtime.services().watchdog->mutex};
  if (runtime.services().watchdog->last.load(seq_cst) >= since_) return;
  runtime.services().watchdog->last.store(os::Clock::now(), seq_cst);
  static_cast<void>(guarded([&] {
    const std::string report = runtime.hooks().explain_waits();
    lock.unlock();
    runtime.log(LogLevel::warning, "a wait has outlasted Config::watchdog.\n" + report);
  }));
}

}  // namespace takt::detail
