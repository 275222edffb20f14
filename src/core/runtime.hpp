#pragma once

#include <chrono>
#include <cstdint>
#include <exception>
#include <string_view>

#include "api/shutdown.hpp"
#include "base/atomic.hpp"
#include "base/floating_point_mode.hpp"
#include "core/frames.hpp"
#include "core/trace_control.hpp"
#include "dependency/events.hpp"
#include "exec/timers.hpp"
#include "memory/arena.hpp"
#include "named/named_threads.hpp"
#include "pool/worker_pool.hpp"
#include "queue/steal_ring.hpp"
#include "takt/config.hpp"
#include "task/route.hpp"
#include "thread/context_table.hpp"
#include "thread/seeded_schedule.hpp"
#include "thread/thread_registry.hpp"
#include "wait/blocked_wait.hpp"

namespace takt::detail {

/// Everything behind a `Scheduler`. As a route, it is the pool.
class Runtime final : public Route {
 public:
  /// Starts no thread.
  explicit Runtime(Config config);
  /// Needs shutdown to have ended.
  ~Runtime();

  Node* launch(Context& context, Job::Kind kind, Label label, const NodeList& after,
               Body body) override;
  void post(Context& context, Label label, Body body) override;

  /// The calling thread's.
  Context& context() { return contexts_.mine(); }

  [[nodiscard]] Scheduler& scheduler() const noexcept { return *scheduler_; }
  void set_scheduler(Scheduler& scheduler) noexcept { scheduler_ = &scheduler; }
  [[nodiscard]] const Config& config() const noexcept { return config_; }
  [[nodiscard]] int usable_cpus() const noexcept { return usable_cpus_; }
  [[nodiscard]] Arena& arena() const noexcept { return *arena_; }
  StealRing& steal_ring() noexcept { return steal_ring_; }
  ContextTable& contexts() noexcept { return contexts_; }
  ThreadRegistry& thread_registry() noexcept { return thread_registry_; }
  WorkerPool& workers() noexcept { return workers_; }
  NamedThreads& named_threads() noexcept { return named_threads_; }
  Events& events() noexcept { return events_; }
  Timers& timers() noexcept { return timers_; }
  Frames& frames() noexcept { return frames_; }
  TraceControl& trace_control() noexcept { return trace_control_; }
  SeededSchedule& schedule() noexcept { return schedule_; }
  Watchdog& watchdog() noexcept { return watchdog_; }
  Shutdown& shutdown() noexcept { return shutdown_; }

  [[nodiscard]] bool is_stopping() const noexcept { return shutdown_.stage() != Stage::running; }
  [[nodiscard]] bool is_cancelling() const noexcept {
    return shutdown_.stage() >= Stage::cancelling;
  }
  [[nodiscard]] bool is_closed() const noexcept { return shutdown_.stage() == Stage::closed; }

  /// Whether frames are open, all on named threads, and placement keeps the workers off their CPUs.
  /// Never under a seed, since what is done about it goes by the clock.
  [[nodiscard]] bool is_isolated_frame_open() const noexcept {
    return workers_.are_apart() && frames_.are_open_on_named_threads() && !schedule_.is_on();
  }

  [[nodiscard]] Duration spin() const noexcept { return spin_.load(relaxed); }
  void set_spin(Duration spin) noexcept { spin_.store(spin, relaxed); }

  /// After a push to a deque of tasks: makes sure that some thread will look at it.
  TAKT_FAST_PATH void announce(Context& context, Priority priority) noexcept {
    full_fence();
    announce_after_fence(context, priority);
  }
  TAKT_FAST_PATH void announce_after_fence(Context& context, Priority priority) noexcept {
    call_workers(priority, 1);
    if (pool_wake_flag_.load(relaxed) || is_closed()) [[unlikely]] {
      announce_without_workers(context);
    }
  }

  /// The same for a fork, which only workers take. `searchers` of them could help.
  TAKT_FAST_PATH void announce_fork(Priority priority, int searchers = 1) noexcept {
    full_fence();
    call_workers(priority, searchers);
  }

  /// With 0 workers, a thread that would run pool tasks arms this, fences, looks, and sleeps.
  void request_pool_wake_up() noexcept { pool_wake_flag_.store(true, seq_cst); }
  void wake_pool_runners() noexcept;

  /// First on each thread that takt creates: its name, and the creator's floating-point mode.
  void prepare_thread(const ThreadInfo& thread) const noexcept;

  void log(LogLevel level, std::string_view text) const noexcept;
  /// Gives `Config::on_error` an exception that has nowhere else to go.
  void report(const std::exception_ptr& error) const noexcept;

 private:
  TAKT_FAST_PATH void call_workers(Priority priority, int searchers) noexcept {
    if (priority == Priority::high) steal_ring_.note_urgent();
    if (workers_.idle().wants_worker(searchers)) [[unlikely]] {
      workers_.wake_for(priority, searchers);
    }
  }
  void announce_without_workers(Context& context) noexcept;

  Config config_;
  Scheduler* scheduler_ = nullptr;
  int usable_cpus_;
  FloatingPointMode floating_point_mode_;
  Atomic<Duration> spin_;
  Atomic<bool> pool_wake_flag_{false};

  TraceControl trace_control_;
  SeededSchedule schedule_;
  Watchdog watchdog_;
  Arena::Owner arena_;  // before all that holds its memory
  ContextTable contexts_;
  StealRing steal_ring_;
  Shutdown shutdown_;
  ThreadRegistry thread_registry_;
  Events events_;
  Timers timers_;
  Frames frames_;
  WorkerPool workers_;
  NamedThreads named_threads_;
};

}  // namespace takt::detail
