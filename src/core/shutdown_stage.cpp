#include "core/shutdown_stage.hpp"

#include "base/errors.hpp"
#include "thread/context_table.hpp"

namespace takt::detail {

os::Deadline ShutdownStage::deadline_for_others() noexcept {
  os::Deadline known = os::never;
  const os::Deadline first = os::Clock::now() + LateWork::chain_time;
  return deadline_for_others_.compare_exchange_strong(known, first, seq_cst) ? first : known;
}

bool ShutdownStage::absorbs(const std::exception_ptr& error) noexcept {
  if (!is_cutting() || !is_cancellation(error)) return false;
  note_cancelled();
  return true;
}

TAKT_SLOW_PATH Admission ShutdownStage::admits_late(Context& context, Priority priority) noexcept {
  if (is_halted()) return Admission::late;  // a refusal would release whoever waits for the task
  const auto has_submitted_too_much = [&] {
    return ++context.shutdown.late_submissions > most_outside_submissions ||
           late_work_.are_outsiders_cut_off(os::Clock::now());
  };
  if (stage() == Stage::draining && priority != Priority::background &&
      (context.activation != nullptr || !has_submitted_too_much())) {
    return Admission::late;
  }
  begin_cutting();
  note_cancelled();
  return Admission::refused;
}

TAKT_SLOW_PATH bool ShutdownStage::cancels_late(Context& context, const Job& job) noexcept {
  while (is_halted() && !this_thread.is_exiting) context.parker.park(os::never, [] {});
  if (stage() == Stage::draining && !late_work_.is_cut_off(job, os::Clock::now())) return false;
  begin_cutting();
  note_cancelled();
  return true;
}

}  // namespace takt::detail
