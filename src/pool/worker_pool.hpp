#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "base/atomic.hpp"
#include "sync/idle_state.hpp"
#include "takt/config.hpp"
#include "thread/context.hpp"

namespace takt::detail {

class Worker;

/// Why a worker lends its place.
enum class Blocked : std::uint8_t { in_takt, outside_takt };

/// A fixed table of worker threads, and how many of them should run.
///
/// Changing the count and lending a place are one mechanism: both change how many are awake against
/// the target, and start a thread only if too few are left. No thread ends before shutdown.
class WorkerPool {
 public:
  WorkerPool(Runtime& runtime, const Config& config);
  ~WorkerPool();

  [[nodiscard]] int count() const noexcept { return count_.load(seq_cst); }
  [[nodiscard]] int max_count() const noexcept { return max_count_; }
  [[nodiscard]] int capacity() const noexcept { return max_count_ + max_standby_; }
  [[nodiscard]] IdleState::State idle() const noexcept { return idle_.state(); }
  [[nodiscard]] bool is_asleep(const Context& context) const noexcept;

  void set_count(int count);
  void set_limit(std::optional<int> limit);

  /// Whether no named thread can be on a worker's CPU. Relaxed: it only guides spinning.
  [[nodiscard]] bool are_apart() const noexcept { return apart_.load(relaxed); }
  void set_apart(bool apart) noexcept { apart_.store(apart, relaxed); }

  /// After a fence: wakes workers for new work that `searchers` of them could take.
  void wake_for(Priority priority, int searchers) noexcept;

  /// While a frame is open, wakes workers to stay ready. Each of them calls this in turn.
  void wake_for_frame() noexcept;

  /// Around a block. They nest, and do nothing for a thread that is not a worker.
  void lend(Context& context, Blocked why) noexcept;
  void reclaim(Context& context) noexcept;

  struct Census {
    int blocked = 0;
    int missing = 0;  // places that have been lent, and not taken
    bool is_at_cap = false;
  };
  [[nodiscard]] Census census() noexcept;

  /// Needs the scheduler to be closed.
  void join() noexcept;

 private:
  friend Worker;

  [[nodiscard]] int most_searchers() const noexcept;
  [[nodiscard]] bool counts_searchers() const noexcept;
  void wake(int searchers) noexcept;
  void look_again(Context& context) noexcept;

  // A worker needs a permit to start background work.
  [[nodiscard]] int permit_limit() const noexcept;
  [[nodiscard]] bool has_free_permit() const noexcept;
  [[nodiscard]] bool take_permit(Context& context) noexcept;
  void return_permit(Context& context) noexcept;

  // These need the mutex.
  [[nodiscard]] bool can_start_for(int count) const noexcept;
  void start_thread(int count);
  [[nodiscard]] bool replace_blocked_worker() noexcept;

  void update_target() noexcept;  // needs the target's mutex

  Runtime* runtime_;
  int max_count_;
  int max_standby_;
  int max_background_;
  Atomic<int> count_{0};
  Atomic<bool> apart_{false};
  std::vector<std::unique_ptr<Worker>> table_;  // an entry is set before its thread starts
  IdleState idle_;
  alignas(cache_line) Atomic<int> permits_taken_{0};

  // A thread listener sets the limit under the thread registry's lock, which `mutex_` is held to
  // take.
  std::mutex target_mutex_;
  std::optional<int> limit_;

  std::mutex mutex_;  // guards the rest
  int started_ = 0;
  int blocked_ = 0;
  bool warned_ = false;  // of the standby cap, since last no worker was blocked
};

}  // namespace takt::detail
