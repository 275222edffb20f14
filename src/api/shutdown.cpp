#include "api/shutdown.hpp"

#include <chrono>
#include <string>

#include "api/named_thread_impl.hpp"
#include "base/errors.hpp"
#include "core/entry_scope.hpp"
#include "core/runtime.hpp"
#include "core/sleep.hpp"
#include "core/stack.hpp"
#include "dependency/events.hpp"
#include "dependency/promises.hpp"
#include "exec/execute.hpp"
#include "exec/timers.hpp"
#include "named/named_state.hpp"
#include "named/named_threads.hpp"
#include "named/pump.hpp"
#include "pool/blocking_pool.hpp"
#include "pool/worker_pool.hpp"

namespace takt::detail {

void Shutdown::run(ShutdownOptions options) {
  if (this_thread.is_exiting) return halt();
  Context& self = runtime_->context();
  if (is_called_from_inside()) {
    raise(
        "shutdown was called from one of the scheduler's own tasks or threads, which it would wait "
        "for");
  }
  if (options.cancel) state_->begin_cutting();
  state_->advance_to(options.cancel ? Stage::cancelling : Stage::draining);
  state_->note_idle(self);  // another thread may be the driver, and must learn of the new stage

  // The caller may be a worker of another scheduler.
  const BlockedWorker blocked{Blocked::outside_takt};
  const std::lock_guard lock{mutex_};
  if (state_->stage() == Stage::closed) return;
  const EntryScope entry{self};
  state_->set_driver(&self);
  drain(self);
  const bool was_asked_to_cancel = state_->stage() == Stage::cancelling;
  close(self);
  state_->set_driver(nullptr);
  state_->late_work().clear();
  log_what_was_cut_off(was_asked_to_cancel ? LogLevel::info : LogLevel::warning);
}

bool Shutdown::is_called_from_inside() const noexcept {
  const Context* const self = runtime_->contexts().find();
  return self != nullptr &&
         (self->shutdown.entry_depth != 0 || self->activation != nullptr || self->is_worker());
}

// A scheduler in the executable's static data shows that a shared takt stays loaded too.
void Shutdown::watch_creator_for_exit(const Scheduler& scheduler) noexcept {
  static constexpr char in_takt = 0;
  if (os::is_in_executable(&in_takt) || os::is_in_executable(&scheduler))
    os::before_exit_on_own_thread(&note_exit);
}

void Shutdown::watch_for_exit() noexcept {
  if (!watches_for_exit_.exchange(true, seq_cst)) os::before_exit(&note_exit);
}

void Shutdown::settle_for_exit() noexcept { await_quiescence(state_->deadline_for_others()); }

void Shutdown::halt() noexcept {
  // Longer lets slower tasks return before static objects go, and delays an exit that one blocks.
  constexpr std::chrono::seconds time_to_return{1};
  if (state_->is_halted()) return;
  const bool has_settled = await_quiescence(state_->deadline_for_others());
  state_->halt();
  await_quiescence(os::Clock::now() + time_to_return);
  if (!has_settled)
    runtime_->log(LogLevel::warning, "exit from a task has cut off unfinished work");
}

// This polls, since another thread may be the driver, and threads wake only the driver as they fall
// idle.
bool Shutdown::await_quiescence(os::Deadline deadline) noexcept {
  constexpr std::chrono::milliseconds interval{1};
  bool is_quiet = false;
  static_cast<void>(guarded([&] {
    Context& self = runtime_->context();
    if (state_->driver() == &self) state_->set_driver(nullptr);
    const BlockedWorker blocked{Blocked::outside_takt};
    while (!(is_quiet = is_quiescent(self)) && os::Clock::now() < deadline)
      park(self, os::Clock::now() + interval);
  }));
  return is_quiet;
}

void Shutdown::log_what_was_cut_off(LogLevel level) const noexcept {
  const std::size_t count = state_->cut_off();
  if (count == 0) return;
  static_cast<void>(guarded([&] {
    runtime_->log(
        level,
        "shutdown cancelled " + std::to_string(count) + (count == 1 ? " task" : " tasks") +
            (level == LogLevel::info ? ", as it was asked to"
                                     : " that could not run, came too late, or seemed endless"));
  }));
}

void Shutdown::drain(Context& driver) noexcept {
  for (;;) {
    const bool cancelling = state_->stage() == Stage::cancelling;
    if (cancelling) {
      runtime_->services().named_threads->close(driver, [](const NamedState&) { return true; });
      runtime_->services().events->cancel_all(driver);
      runtime_->services().promises->ask_all_to_cancel();
    }
    const bool stands_in = cancelling || runtime_->workers().count() == 0;
    const bool served = serve_queues(driver, [] { return false; });
    if ((stands_in && run_any_task(driver)) || served) continue;

    request_wake_ups(driver);
    if (stands_in) runtime_->request_pool_wake_up();
    full_fence();
    const bool quiescent = is_quiescent(driver);
    if (has_queued_work(driver) || (stands_in && has_any_task(driver))) continue;
    if (!quiescent) {
      park(driver);
    } else if (!run_any_task(driver) && !unblock_something(driver)) {
      return;
    }
  }
}

bool Shutdown::resolve_quiescence(Context& context) noexcept {
  if (state_->driver() != &context || !is_quiescent(context)) return false;
  // A queued task may trigger the event that everybody is waiting for, and no other thread is left
  // to run it. So it goes before anything is cancelled.
  runtime_->workers().end_loan(context);
  return (stack_room(context) != StackRoom::exhausted && run_any_task(context)) ||
         unblock_something(context);
}

// The mildest remedy first, as each may release work that makes the others needless.
bool Shutdown::unblock_something(Context& driver) noexcept {
  const auto is_unserved = [](const NamedState& named) {
    return named.has_work() && !named.is_served();
  };
  const auto is_stuck = [](const NamedState& named) { return named.has_work(); };
  state_->begin_cutting();
  if (runtime_->services().named_threads->close(driver, is_unserved) ||
      runtime_->services().events->cancel_all(driver) || await_or_cut_off_promises(driver) ||
      runtime_->services().named_threads->close(driver, is_stuck) || run_any_task(driver)) {
    return true;
  }
  // Only a cycle of waits is left.
  return runtime_->contexts().any([](Context& context) {
    if (!context.shutdown.asleep_in_wait.load(seq_cst)) return false;
    context.shutdown.must_give_up.store(true, seq_cst);
    context.parker.unpark();
    return true;
  });
}

// An outside operation may be writing to the memory of whatever waits for it, so it gets some time.
bool Shutdown::await_or_cut_off_promises(Context& driver) noexcept {
  // Longer lets slower operations finish, and delays the exit of a program that has forgotten one.
  constexpr std::chrono::seconds time_to_settle{2};
  Promises& promises = *runtime_->services().promises;
  if (promises.ask_all_to_cancel()) {
    if (!promise_deadline_) promise_deadline_ = os::Clock::now() + time_to_settle;
    if (os::Clock::now() < *promise_deadline_) return park(driver, *promise_deadline_), true;
  }
  return promises.cut_off_all(driver);
}

// Every count that `sum_of_park_counts` adds only grows, so two equal sums mean that there was a
// moment between them at which all the threads were asleep or outside takt.
bool Shutdown::is_quiescent(const Context& driver) const noexcept {
  const std::optional<std::uint64_t> first = sum_of_park_counts(driver);
  return first && !runtime_->thread_registry().expects_any() && first == sum_of_park_counts(driver);
}

std::optional<std::uint64_t> Shutdown::sum_of_park_counts(const Context& driver) const noexcept {
  std::uint64_t sum = 0;
  const bool anyone_awake = runtime_->contexts().any([&](Context& context) {
    if (&context == &driver) return false;
    const std::uint32_t entry_count = context.shutdown.entry_count.load(seq_cst);
    const std::optional<std::uint32_t> park_count =
        entry_count % 2 != 0 ? context.parker.park_count() : 0;
    sum += (std::uint64_t{entry_count} << 32) + park_count.value_or(0);
    return !park_count;
  });
  return anyone_awake ? std::nullopt : std::optional{sum};
}

void Shutdown::close(Context& driver) noexcept {
  state_->advance_to(Stage::closed);
  full_fence();
  runtime_->services().named_threads->close(driver, [](const NamedState&) { return true; });
  runtime_->services().events->cancel_all(driver);
  runtime_->services().promises->cut_off_all(driver);
  while (run_any_task(driver)) {
  }
  runtime_->contexts().for_each([](Context& context) { context.parker.unpark(); });
  const auto is_other_present = [&](Context& context) {
    return &context != &driver && context.is_present();
  };
  while (runtime_->contexts().any(is_other_present)) {
    if (!resolve_quiescence(driver)) park(driver);
  }
  runtime_->services().named_threads->for_each(
      [](NamedState& named) { NamedThreadImpl::of(named).thread.join(); });
  runtime_->services().timers->join();
  runtime_->services().blocking_pool->join();
  runtime_->services().worker_pool->join();
}

}  // namespace takt::detail
