#include "core/workers.hpp"

#include <algorithm>
#include <cstddef>
#include <utility>

#include "base/tuning.hpp"
#include "queue/steal_ring.hpp"

namespace takt::detail {

Workers::Workers(const Config& config, Migrator& migrator, const Atomic<int>& usable_cpus)
    : max_count_(config.max_workers.value_or(0)),
      max_background_(config.max_background.value_or(1)),
      migrator_(&migrator),
      usable_cpus_(&usable_cpus),
      contexts_(static_cast<std::size_t>(max_count_) +
                static_cast<std::size_t>(config.max_standby)),
      on_call_(capacity()),
      idle_(capacity()) {}

bool Workers::is_asleep(const Context& context) const noexcept {
  const int index = context.identity.index.load(seq_cst);
  return index != no_index && index < capacity() && idle_.is_asleep(index);
}

void Workers::enrol(Context& worker) noexcept {
  contexts_[static_cast<std::size_t>(worker.worker.index)] = &worker;
}

void Workers::set_count(int count) noexcept {
  const std::lock_guard lock{mutex_};
  count_.store(count, seq_cst);
  update_target();
  wake(1);  // that worker wakes the next, and so on, for as long as there is work
}

void Workers::set_limit(std::optional<int> limit) noexcept {
  const std::lock_guard lock{mutex_};
  limit_ = limit ? std::optional{std::max(1, *limit)} : std::nullopt;
  update_target();
  wake(1);
}

void Workers::update_target() noexcept {
  const int most = limit_.value_or(capacity());
  const int lent = count() != 0 ? std::min(loan_count_, most_loans_) : 0;
  places_.store(std::min(count(), most), relaxed);
  has_room_for_loan_.store(count() != 0 && count() < most, relaxed);
  idle_.set_target(std::min(count() + lent, most));
}

void Workers::wake(int searchers, WakeOn where) noexcept {
  for (int woken = 0; woken < tuning::most_woken_at_once; ++woken) {
    const std::optional<int> sleeper = idle_.claim_sleeper(searchers);
    if (!sleeper) return;
    // With more workers than CPUs, one CPU is as bad as another.
    const bool is_crowded = idle().awake() > usable_cpus_->load(relaxed);
    migrator_->unpark(*contexts_[static_cast<std::size_t>(*sleeper)],
                      is_crowded ? WakeOn::any_cpu : where);
  }
}

TAKT_SLOW_PATH void Workers::wake_for(Context& context, Priority priority, int searchers,
                                      WakeOn where) noexcept {
  if (call(context, context.run_queues, 1) != 0) return;
  if (priority == Priority::background) {
    if (may_wake_for_background()) wake(searchers, where);
    return;
  }
  wake(searchers, where);
  if (idle().lacks_thread(searchers)) call_lender();
}

void Workers::look_again(Context& context, WakeOn where) noexcept {
  full_fence();
  if (!idle().has_free_place()) return;
  if (StealRing::has_work(context.run_queues, Priority::normal) ||
      StealRing::has_work(context.run_queues, Priority::high)) {
    wake_for(context, Priority::normal, 1, where);
  } else if (StealRing::has_work(context.run_queues, Priority::background)) {
    wake_for(context, Priority::background, 1, where);
  }
}

void Workers::add_loan(Context& lender, int most) noexcept {
  const std::lock_guard lock{mutex_};
  CoreLoan& loan = lender.waiting.loan;
  if (loan.is_out.load(seq_cst)) return;  // shutdown's driver runs tasks in its sleep
  loan.lender = &lender.parker;
  loan.is_out.store(true, seq_cst);
  loans_.add(loan);
  ++loan_count_;
  most_loans_ = most;
  may_start_thread_ = true;
  calls_lender_.store(true, seq_cst);
  update_target();
}

void Workers::stop_calling_lenders() noexcept {
  const std::lock_guard lock{mutex_};
  may_start_thread_ = false;
  calls_lender_.store(false, seq_cst);
}

void Workers::resume_calling_lenders() noexcept {
  const std::lock_guard lock{mutex_};
  if (std::exchange(may_start_thread_, true)) return;
  if (const CoreLoan* const loan = loans_.newest()) loan->lender->unpark();
}

void Workers::end_loan(Context& lender) noexcept {
  CoreLoan& loan = lender.waiting.loan;
  if (!loan.is_out.load(seq_cst)) return;
  const std::lock_guard lock{mutex_};
  if (!loan.is_out.exchange(false, seq_cst)) return;
  loans_.remove(loan);
  --loan_count_;
  update_target();
  // This lender may have been called to start a thread, so the call passes to the next.
  if (!may_start_thread_ || loan_count_ == 0 || calls_lender_.load(seq_cst)) return;
  loans_.newest()->lender->unpark();
}

// Starting a thread is slow, and may fail, so the lender does it and not whoever queued the work.
void Workers::call_lender() noexcept {
  if (!calls_lender_.load(seq_cst) || !calls_lender_.exchange(false, seq_cst)) return;
  const std::lock_guard lock{mutex_};
  if (const CoreLoan* const loan = loans_.newest()) loan->lender->unpark();
}

int Workers::permit_limit() const noexcept {
  const IdleState::State state = idle();
  const int running = std::min(places(), state.awake() + state.asleep());
  return std::clamp(running - 1, 1, max_background_);
}

bool Workers::may_wake_for_background() const noexcept {
  return idle().awake() < places() && permits_taken_.load(seq_cst) < permit_limit();
}

bool Workers::must_return_permit() const noexcept {
  return idle().awake() > places() || permits_taken_.load(seq_cst) > permit_limit();
}

bool Workers::take_permit(Context& worker) noexcept {
  if (idle().awake() > places()) return false;  // a lent core is in use
  int taken = permits_taken_.load(seq_cst);
  do {
    if (taken >= permit_limit()) return false;
  } while (!permits_taken_.compare_exchange_weak(taken, taken + 1, seq_cst));
  worker.worker.has_permit = true;
  return true;
}

void Workers::regain_permit(Context& worker) noexcept {
  permits_taken_.fetch_add(1, seq_cst);
  worker.worker.has_permit = true;
}

void Workers::return_permit(Context& worker) noexcept {
  worker.worker.has_permit = false;
  permits_taken_.fetch_sub(1, seq_cst);
  look_again(worker);
}

}  // namespace takt::detail
