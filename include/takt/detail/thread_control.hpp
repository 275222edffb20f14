#pragma once

// What the placement library needs from the core, beyond its public interface.

#include <optional>
#include <string_view>

#include "takt/config.hpp"
#include "takt/detail/export.hpp"
#include "takt/thread_info.hpp"

namespace takt {
class NamedThread;
class Scheduler;
}  // namespace takt

namespace takt::detail {

/// Follows a scheduler's threads. Calls are serialised under the lock of its list of threads, so
/// they must not call `Scheduler::threads`, start a thread or change the listeners.
class ThreadListener {
 public:
  /// On a thread that has just started or attached, before its first task.
  virtual void thread_joined(const ThreadInfo& thread) noexcept = 0;
  /// Before a thread ends or detaches.
  virtual void thread_leaving(const ThreadInfo& thread) noexcept = 0;

 protected:
  ~ThreadListener() = default;
};

/// Also calls `thread_joined`, on the caller, for each thread that is there already.
TAKT_API void add_listener(Scheduler& scheduler, ThreadListener& listener);
TAKT_API void remove_listener(Scheduler& scheduler, ThreadListener& listener) noexcept;

/// Lets at most `limit` workers (1 or more) run at once, whatever the worker count; none lifts it.
/// A listener may call it.
TAKT_API void limit_running_workers(Scheduler& scheduler, std::optional<int> limit);

/// Says whether the workers' CPUs are theirs alone among the scheduler's threads. A listener may
/// call it.
TAKT_API void set_workers_apart(Scheduler& scheduler, bool apart) noexcept;

/// Says which cache a thread is under. Thieves try the threads of their own group first.
/// Takes no lock, so a listener may call it.
TAKT_API void set_cache_group(Scheduler& scheduler, int thread_index, std::optional<int> group);

/// The core moves a thread by narrowing its mask for a moment. While one of these exists, no mask
/// in the process is narrowed, so one that is read is the real one, and one that is set stays.
class TAKT_API MigrationPause {
 public:
  MigrationPause() noexcept;
  ~MigrationPause();
  MigrationPause(const MigrationPause&) = delete;
  MigrationPause& operator=(const MigrationPause&) = delete;
};

/// The `ThreadInfo::index` of whichever thread serves `thread`, now or later.
TAKT_API int index_of(const NamedThread& thread) noexcept;
TAKT_API Scheduler& scheduler_of(const NamedThread& thread) noexcept;

TAKT_API void log(Scheduler& scheduler, LogLevel level, std::string_view text);

}  // namespace takt::detail
