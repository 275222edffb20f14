#pragma once

#include "takt/detail/push_macros.hpp"

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "takt/config.hpp"
#include "takt/detail/export.hpp"
#include "takt/executor.hpp"
#include "takt/stats.hpp"
#include "takt/thread_info.hpp"

namespace takt {

/// How `Scheduler::shutdown` treats work that has not started.
struct ShutdownOptions {
  /// Cancel all of it, instead of running what can run.
  bool cancel = false;
};

/// A pool of work-stealing workers, and the home of named threads, groups and loops.
///
/// There is no global state: several schedulers can live in one process. Only `Task`, `Event`
/// and `Promise` may outlive theirs. Any thread may call any member.
///
/// Tasks of one priority from one thread that is not a worker start oldest first, except those that
/// are being waited for. Those that workers submit are unordered.
class TAKT_API Scheduler : public Executor {
 public:
  /// Starts the default number of workers.
  Scheduler();
  /// Starts `config.workers` workers.
  /// @throws Error if a setting is out of range or a thread cannot be started.
  explicit Scheduler(Config config);
  /// Calls `shutdown()`.
  ~Scheduler();

  /// Changes how many workers run at once, up to `Config::max_workers`. It does not wait for any
  /// task and loses none; a surplus worker sleeps once its present task has ended.
  /// @throws Error if `count` is negative or a thread cannot be started; nothing changes then.
  void set_workers(int count);
  /// The worker count last set.
  [[nodiscard]] int workers() const noexcept;

  /// Changes how long an idle thread looks for work before it sleeps.
  void set_spin(Duration spin) noexcept;
  /// The spin time last set.
  [[nodiscard]] Duration spin() const noexcept;

  /// A constant above every `Chunk::slot`.
  [[nodiscard]] std::size_t max_slots() const noexcept;

  /// The calling thread's number, or none if it is not one of this scheduler's threads. It is
  /// stable, differs between threads, and is below `thread_index_limit()`.
  [[nodiscard]] std::optional<int> thread_index() const;
  /// A number above every thread index. It grows only when a `NamedThread` is constructed and
  /// no destroyed one has left an index free.
  [[nodiscard]] int thread_index_limit() const;
  /// The threads that are alive or attached, in order of index.
  [[nodiscard]] std::vector<ThreadInfo> threads() const;

  /// A copy of `name` that lives as long as the scheduler, for a name that is made at run time.
  /// Equal names give the same pointer, so each takes memory once.
  [[nodiscard]] const char* intern(std::string_view name);

  /// What the scheduler has done so far.
  [[nodiscard]] Stats stats() const;
  /// Whether `stats` also measures time, which reads a clock around each task. It is off at first.
  void set_timing(bool on);
  /// What `set_timing` last set.
  [[nodiscard]] bool timing() const noexcept;

  /// Says which threads are asleep in a wait, for what, and why that has not ended; and whether
  /// work is queued that no thread is free for. It works while all other threads are stuck. The
  /// text is for people, and its wording may change.
  [[nodiscard]] std::string explain_waits() const;

  /// Finishes the pool's work, serves the caller's queues and drains started named threads. Then it
  /// cancels what cannot run, ends every `run()`, releases every waiter and joins every thread.
  /// Background work submitted meanwhile is cancelled, and so is everything submitted afterwards.
  /// Work that keeps submitting more is cut off within seconds. What was cancelled is logged.
  /// @throws Error if called from a task.
  void shutdown(ShutdownOptions options = {});

 private:
  friend detail::Access;
  explicit Scheduler(detail::Runtime* runtime) noexcept;
  detail::Runtime* impl_;
};

}  // namespace takt

#include "takt/detail/pop_macros.hpp"
