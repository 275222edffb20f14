#pragma once

#include <cstdint>
#include <mutex>
#include <optional>
#include <vector>

#include "base/atomic.hpp"
#include "base/linked_list.hpp"
#include "sync/idle_state.hpp"
#include "sync/on_call_set.hpp"
#include "sync/search_token.hpp"
#include "takt/config.hpp"
#include "thread/context.hpp"
#include "thread/migration.hpp"

namespace takt::detail {

/// How many workers should run, and waking them. The threads themselves are in pool/.
///
/// The pool has *places*, one for each worker that may run at once. A worker that blocks frees its
/// place for a standby thread. Any other thread that sleeps in a wait *lends its core*, which adds
/// a place that background work may not use.
class Workers {
 public:
  Workers(const Config& config, Migrator& migrator, const Atomic<int>& usable_cpus);

  /// What `Scheduler::workers` gives.
  [[nodiscard]] int count() const noexcept { return count_.load(seq_cst); }
  [[nodiscard]] int max_count() const noexcept { return max_count_; }
  /// How many threads the pool can have, standby threads included.
  [[nodiscard]] int capacity() const noexcept { return static_cast<int>(contexts_.size()); }
  /// Without lent cores. Relaxed: a thread may learn of a change a little late.
  [[nodiscard]] int places() const noexcept { return places_.load(relaxed); }

  [[nodiscard]] IdleState::State idle() const noexcept { return idle_.state(); }
  /// For a worker's own steps.
  [[nodiscard]] IdleState& idle_state() noexcept { return idle_; }
  [[nodiscard]] OnCallSet<RunQueues>& on_call() noexcept { return on_call_; }
  [[nodiscard]] SearchToken& search_token() noexcept { return search_token_; }
  /// Whether some worker is awake, or is being woken, and has nothing to do.
  [[nodiscard]] bool has_idle_worker() const noexcept {
    return idle().searching() != 0 || search_token_.mark() != SearchToken::Mark::free ||
           !on_call_.empty();
  }
  [[nodiscard]] bool is_asleep(const Context& context) const noexcept;

  /// Before the worker's thread starts.
  void enrol(Context& worker) noexcept;
  void set_count(int count) noexcept;
  /// A cap from placement, on the places and the lent cores together.
  void set_limit(std::optional<int> limit) noexcept;

  /// Whether no named thread can be on a worker's CPU. Relaxed: it only guides spinning.
  [[nodiscard]] bool are_apart() const noexcept { return apart_.load(relaxed); }
  void set_apart(bool apart) noexcept { apart_.store(apart, relaxed); }

  // Waking. See "IdleState" in src/sync/README.md.

  /// After a fence: calls or wakes workers for the thread's new work, which `searchers` of them
  /// could take.
  void wake_for(Context& context, Priority priority, int searchers,
                WakeOn where = WakeOn::another_cpu) noexcept;
  /// Calls up to `count` workers that are on call to `victim`, and returns how many.
  int call(const Context& caller, RunQueues& victim, int count) noexcept {
    // A single call goes to the same few workers, whose caches are warm. A wide spread must not.
    constexpr std::uint32_t golden_ratio = 0x9E3779B9;
    return on_call_.call(victim, count,
                         count > 1 ? caller.identity.number * golden_ratio >> 16U : 0);
  }
  /// Wakes sleeping workers until so many search, or the places are taken.
  void wake(int searchers, WakeOn where = WakeOn::another_cpu) noexcept;
  /// Fences, and wakes a worker if work is queued that nobody is looking for.
  void look_again(Context& context, WakeOn where = WakeOn::another_cpu) noexcept;

  // Lent cores. Of all the loans that are out, at most `most` count at once.

  /// Whether a loan could add a place. Relaxed: a thread may learn of a change a little late.
  [[nodiscard]] bool may_gain_from_loan() const noexcept {
    return has_room_for_loan_.load(relaxed);
  }
  /// The lender is unparked when there is work for its core, and no sleeping thread to take that
  /// work. It must look again.
  void add_loan(Context& lender, int most) noexcept;
  /// Any thread. Does nothing unless the loan is out.
  void end_loan(Context& lender) noexcept;
  /// Stops the unparking until the next loan, as no thread can be started.
  void stop_calling_lenders() noexcept;
  /// A thread can be started again. If the unparking had been stopped, this unparks a lender.
  void resume_calling_lenders() noexcept;

  // A worker needs a permit to start background work.

  [[nodiscard]] bool take_permit(Context& worker) noexcept;
  /// Takes one even past the limit, for a task that has started already.
  void regain_permit(Context& worker) noexcept;
  void return_permit(Context& worker) noexcept;
  /// Whether more workers hold permits, or are awake, than background work may have.
  [[nodiscard]] bool must_return_permit() const noexcept;

 private:
  [[nodiscard]] int permit_limit() const noexcept;
  [[nodiscard]] bool may_wake_for_background() const noexcept;
  void call_lender() noexcept;
  void update_target() noexcept;  // needs the mutex

  int max_count_;
  int max_background_;
  Atomic<int> count_{0};
  Atomic<int> places_{0};
  Atomic<bool> has_room_for_loan_{false};
  Atomic<bool> apart_{false};
  Migrator* migrator_;
  const Atomic<int>* usable_cpus_;
  std::vector<Context*> contexts_;  // by worker; an entry is set before its thread starts
  OnCallSet<RunQueues> on_call_;
  SearchToken search_token_;
  IdleState idle_;
  alignas(cache_line) Atomic<int> permits_taken_{0};

  alignas(cache_line) Atomic<bool> calls_lender_{false};
  std::mutex mutex_;  // guards the rest, and is never held to take another
  std::optional<int> limit_;
  LinkedList<CoreLoan> loans_;
  int loan_count_ = 0;
  int most_loans_ = 0;
  bool may_start_thread_ = false;
};

}  // namespace takt::detail
