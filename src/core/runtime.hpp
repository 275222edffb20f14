#pragma once

#include <array>
#include <exception>
#include <string_view>

#include "base/atomic.hpp"
#include "base/floating_point_mode.hpp"
#include "base/log.hpp"
#include "core/frames.hpp"
#include "core/shutdown_stage.hpp"
#include "core/trace_control.hpp"
#include "core/worker_priority.hpp"
#include "core/workers.hpp"
#include "memory/arena.hpp"
#include "queue/steal_ring.hpp"
#include "takt/config.hpp"
#include "task/dead_edges.hpp"
#include "task/edge_observers.hpp"
#include "task/unwanted_handles.hpp"
#include "thread/context_table.hpp"
#include "thread/hooks.hpp"
#include "thread/migration.hpp"
#include "thread/seeded_schedule.hpp"
#include "thread/thread_registry.hpp"

namespace takt {
class Scheduler;
}  // namespace takt

namespace takt::detail {

class BlockingPool;
class Events;
class NamedThreads;
class Promises;
class Timers;
class Trimmer;
class Watchdog;
class WorkerPool;

/// The state that all of a scheduler's threads share. Its owner is in api/scheduler_impl.hpp.
class Runtime {
 public:
  /// Where the higher layers find their own state. Nothing at this layer can call them.
  struct Services {
    Scheduler* scheduler;
    Events* events;
    Promises* promises;
    Timers* timers;
    Trimmer* trimmer;
    WorkerPool* worker_pool;
    BlockingPool* blocking_pool;
    NamedThreads* named_threads;
    Watchdog* watchdog;
  };

  Runtime(const Runtime&) = delete;
  Runtime& operator=(const Runtime&) = delete;

  /// The calling thread's context, which its first call makes.
  Context& context() { return contexts_.mine(); }

  [[nodiscard]] const Config& config() const noexcept { return config_; }
  [[nodiscard]] const Services& services() const noexcept { return services_; }
  [[nodiscard]] Hooks& hooks() const noexcept { return *hooks_; }
  [[nodiscard]] Arena& arena() const noexcept { return *arena_; }
  DeadEdges& dead_edges() noexcept { return dead_edges_; }
  EdgeObservers& edge_observers() noexcept { return edge_observers_; }
  UnwantedHandles& unwanted_handles() noexcept { return unwanted_handles_; }
  StealRing& steal_ring() noexcept { return steal_ring_; }
  ContextTable& contexts() noexcept { return contexts_; }
  ThreadRegistry& thread_registry() noexcept { return thread_registry_; }
  os::ThreadSpawner& thread_spawner() noexcept { return thread_spawner_; }
  Migrator& migrator() noexcept { return migrator_; }
  WorkerPriority& worker_priority() noexcept { return worker_priority_; }
  Workers& workers() noexcept { return workers_; }
  Frames& frames() noexcept { return frames_; }
  TraceControl& trace_control() noexcept { return trace_control_; }
  SeededSchedule& schedule() noexcept { return schedule_; }
  ShutdownStage& shutdown() noexcept { return shutdown_; }

  /// Whether callbacks may use it. "Real time" in README.md lists what that changes.
  [[nodiscard]] bool is_realtime() const noexcept {
    return config_.worker_priority == ThreadPriority::realtime;
  }

  [[nodiscard]] bool is_stopping() const noexcept { return shutdown_.stage() != Stage::running; }
  [[nodiscard]] bool is_cancelling() const noexcept {
    return shutdown_.stage() >= Stage::cancelling;
  }
  [[nodiscard]] bool is_closed() const noexcept { return shutdown_.stage() == Stage::closed; }

  /// As last counted. Relaxed: it only guides how many threads are woken.
  [[nodiscard]] int usable_cpus() const noexcept { return usable_cpus_.load(relaxed); }
  /// Counts them again if the last count is old, since a mask or a quota can change at any time.
  void recount_cpus(os::Deadline now) noexcept;

  /// Whether frames are open, all on named threads, and placement keeps the workers off their CPUs.
  /// Never under a seed, since what is done about it goes by the clock.
  [[nodiscard]] bool is_isolated_frame_open() const noexcept {
    return workers_.are_apart() && frames_.are_open_on_named_threads() && !schedule_.is_on();
  }

  /// A named thread that has been woken may be queued on any CPU, until it runs and says where it
  /// is. Relaxed: it only guides yielding.
  [[nodiscard]] bool is_named_thread_waking() const noexcept {
    return named_waking_.load(relaxed) > 0;
  }
  void count_named_thread_waking(int change) noexcept { named_waking_.fetch_add(change, relaxed); }

  /// The thread that last said that it was on `cpu`, or on one that shares its entry. Relaxed: it
  /// only guides yielding.
  [[nodiscard]] Atomic<const Context*>& last_thread_on(int cpu) noexcept {
    return last_threads_[static_cast<unsigned>(cpu) % last_threads_.size()];
  }

  [[nodiscard]] Duration spin() const noexcept { return spin_.load(relaxed); }
  void set_spin(Duration spin) noexcept { spin_.store(spin, relaxed); }

  /// After a push to a deque of tasks, and a fence: makes sure that some thread will look at it.
  TAKT_FAST_PATH void announce(Context& context, Priority priority) noexcept {
    if (priority == Priority::high) steal_ring_.note_urgent();
    wake_workers(context, priority, 1);
    if (pool_wake_flag_.load(relaxed) || is_closed()) [[unlikely]] {
      announce_without_workers(context);
    }
  }

  /// Like `announce`, for `count` new jobs that the thread runs itself if no worker does. It calls
  /// workers to them without waiting for a searcher to find them. If too few are on call, it wakes
  /// more until `searchers` search.
  TAKT_FAST_PATH void spread(Context& context, Priority priority, int count,
                             int searchers) noexcept {
    if (priority == Priority::high) steal_ring_.note_urgent();  // before a worker looks
    const bool are_enough = workers_.call(context, context.run_queues, count) == count;
    wake_workers(context, priority, are_enough ? 0 : searchers);
  }

  /// Whether an idle worker that does not search may stay awake, on call.
  [[nodiscard]] bool has_cpu_to_spare() const noexcept;
  /// While a frame is open, wakes workers to stay ready. Each woken worker calls this too.
  void wake_for_frame() noexcept;

  /// With 0 workers, a thread that would run pool tasks calls this, fences, looks, and sleeps.
  void request_pool_wake_up() noexcept { pool_wake_flag_.store(true, seq_cst); }
  void wake_pool_runners() noexcept;

  /// First on each thread that takt creates: its name, and the creator's floating-point mode.
  void prepare_thread(const ThreadInfo& thread) const noexcept;

  void log(LogLevel level, std::string_view text) const noexcept {
    write_log(config_, level, text);
  }
  /// For an exception that has escaped a posted task.
  void report(const std::exception_ptr& error) noexcept {
    if (!shutdown_.absorbs(error)) report_error(config_, error);
  }

 protected:
  /// Starts no thread.
  /// @throws Error if a setting is out of range.
  Runtime(Config config, Hooks& hooks);
  ~Runtime() = default;

  void set_services(const Services& services) noexcept { services_ = services; }

 private:
  TAKT_FAST_PATH void wake_workers(Context& context, Priority priority, int searchers) noexcept {
    if (workers_.idle().has_free_place(searchers)) [[unlikely]] {
      workers_.wake_for(context, priority, searchers);
    }
  }
  void announce_without_workers(Context& context) noexcept;

  Config config_;
  Hooks* hooks_;
  Services services_{};
  FloatingPointMode floating_point_mode_;
  os::ThreadSpawner thread_spawner_;
  Atomic<int> usable_cpus_;
  Atomic<os::Deadline> cpus_counted_at_;
  Atomic<Duration> spin_;
  Atomic<bool> pool_wake_flag_{false};

  SeededSchedule schedule_;
  Arena::Owner arena_;  // before all that holds its memory
  DeadEdges dead_edges_;
  EdgeObservers edge_observers_;
  UnwantedHandles unwanted_handles_;
  StealRing steal_ring_;
  ContextTable contexts_;
  TraceControl trace_control_;
  ShutdownStage shutdown_;
  ThreadRegistry thread_registry_;
  WorkerPriority worker_priority_;
  Frames frames_;
  alignas(cache_line) Atomic<int> named_waking_{0};
  alignas(cache_line) std::array<Atomic<const Context*>, 256> last_threads_{};
  Migrator migrator_;
  Workers workers_;
};

/// Pushes `job` on the thread's own deque, which has room, and sees that some thread will look.
TAKT_FAST_PATH void offer(Context& context, Job& job) noexcept {
  const Priority priority = job.priority();
  context.run_queues.tasks(priority).push(&job);
  full_fence();
  context.runtime.announce(context, priority);
}

}  // namespace takt::detail
