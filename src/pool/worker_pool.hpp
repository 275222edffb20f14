#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <vector>

#include "core/runtime.hpp"
#include "thread/context.hpp"

namespace takt::detail {

/// Why a thread is about to block.
enum class Blocked : std::uint8_t { in_takt, outside_takt };

/// The pool's threads. It starts one whenever too few are left for the places that `Workers` has:
/// as the count is raised, as a worker blocks, or as a waiter lends its core. Those beyond the
/// count are *standby* threads, which end once they have been idle for a while.
class WorkerPool {
 public:
  /// What is left of the pool once a worker has blocked.
  enum class Health : std::uint8_t {
    running,    ///< Some thread can still take its work.
    at_cap,     ///< All its threads are blocked, at a cap that the user has set.
    exhausted,  ///< All its threads are blocked, and takt or the OS can give it no more.
  };

  explicit WorkerPool(Runtime& runtime);
  ~WorkerPool();
  WorkerPool(const WorkerPool&) = delete;
  WorkerPool& operator=(const WorkerPool&) = delete;

  /// @throws Error if a thread cannot be started; the count then stays as it was.
  void set_count(int count);

  /// Around a block. They nest, and do nothing for a thread that is not a worker.
  Health begin_blocking(Context& context, Blocked why) noexcept;
  void end_blocking(Context& context) noexcept;

  /// Whether `begin_blocking` or `lend_core` could put another thread in the caller's place.
  [[nodiscard]] bool can_replace(const Context& context) const noexcept;
  /// For a thread that is not a worker, and is about to sleep in a wait. `Workers::end_loan`
  /// follows.
  void lend_core(Context& lender) noexcept;

  struct Census {
    int blocked = 0;
    int missing = 0;  // places of blocked workers that no thread has taken
    bool is_at_cap = false;
  };
  [[nodiscard]] Census census() noexcept;

  /// Needs the scheduler to be closed.
  void join() noexcept;

 private:
  class Slot;

  /// What becomes of a standby thread that has nothing to do.
  enum class Verdict : std::uint8_t { ends, stays_a_while, stays };

  [[nodiscard]] Verdict judge_idle(Slot& slot) noexcept;
  [[nodiscard]] bool is_needed_again(Slot& slot) noexcept;
  void warn_of_no_standby(const std::exception_ptr& refusal) const noexcept;

  // These need the mutex.
  [[nodiscard]] int unblocked() const noexcept { return running_ - blocked_; }
  [[nodiscard]] bool can_start_for(int count) const noexcept;
  void start_thread(int count);
  void rouse_surplus() noexcept;

  Runtime* runtime_;
  Workers* workers_;

  std::mutex mutex_;                          // guards the rest
  std::vector<std::unique_ptr<Slot>> slots_;  // by index, as far as any has been used
  int taken_ = 0;                             // slots whose threads have not ended
  int running_ = 0;                           // those less the ones that are leaving
  int blocked_ = 0;
  std::vector<Slot*> staying_;  // standby threads that sleep without a time-out
  Slot* unjoined_ = nullptr;    // the last thread to end by itself
  bool warned_ = false;         // of the standby cap, since last no worker was blocked
};

/// While it lasts, a worker of whichever scheduler leaves its place to a standby thread.
class [[nodiscard]] BlockedWorker {
 public:
  explicit BlockedWorker(Blocked why, Context* home = ContextTable::home()) noexcept : home_(home) {
    if (home_ != nullptr) health_ = pool().begin_blocking(*home_, why);
  }
  ~BlockedWorker() {
    if (home_ != nullptr) pool().end_blocking(*home_);
  }
  BlockedWorker(const BlockedWorker&) = delete;
  BlockedWorker& operator=(const BlockedWorker&) = delete;

  [[nodiscard]] WorkerPool::Health health() const noexcept { return health_; }

 private:
  [[nodiscard]] WorkerPool& pool() const noexcept { return *home_->runtime.services().worker_pool; }

  Context* home_;
  WorkerPool::Health health_ = WorkerPool::Health::running;
};

}  // namespace takt::detail
