#pragma once

#include <cstddef>
#include <cstdint>
#include <memory_resource>
#include <mutex>
#include <optional>
#include <vector>

#include "base/atomic.hpp"
#include "base/recent_peak.hpp"
#include "exec/managed_thread.hpp"
#include "os/os.hpp"
#include "takt/detail/function_ref.hpp"
#include "thread/context.hpp"

namespace takt::detail {

/// Events that are triggered at a given time: by a thread that sleeps until the first is due, or
/// with no workers, by whoever waits or pumps.
class Timers final : private ManagedThread::Work {
 public:
  Timers(Runtime& runtime, Arena& arena) noexcept : runtime_(&runtime), heap_(&arena) {}
  ~Timers() = default;

  Task<> add(Context& context, os::Deadline due);

  [[nodiscard]] os::Deadline next_due() const noexcept { return next_due_.load(seq_cst); }
  [[nodiscard]] bool has_due() const noexcept {
    return next_due() != os::never && next_due() <= os::Clock::now();
  }
  void fire_due(Context& context) noexcept;

  /// Calls `change`, which sets the worker count to `count`. First it starts the thread if timers
  /// that were added with no workers will need it, so a refusal changes nothing.
  void change_workers(int count, FunctionRef<void()> change);
  /// Call it once a trim period. It gives back the memory of timers that have gone.
  void trim() noexcept;
  /// Needs the scheduler to be closed.
  void join() noexcept;

 private:
  struct Timer {
    os::Deadline due;
    std::uint64_t number;  // timers that are due together fire in the order in which they were made
    Task<> event;
  };

  static bool is_later(const Timer& a, const Timer& b) noexcept;
  void run() noexcept override;

  // These need the mutex.
  void start_thread_if_needed(int workers);
  [[nodiscard]] bool has_many_cancelled() const noexcept;
  void forget_cancelled() noexcept;
  void update_next_due() noexcept;

  Runtime* runtime_;
  Atomic<os::Deadline> next_due_{os::never};

  std::mutex mutex_;  // guards the rest
  std::pmr::vector<Timer> heap_;
  std::uint64_t added_ = 0;
  std::size_t size_after_forgetting_ = 0;
  RecentPeak peak_;
  std::optional<ManagedThread> thread_;
  bool has_started_ = false;
};

}  // namespace takt::detail
