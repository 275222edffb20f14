#pragma once

#include "takt/detail/push_macros.hpp"

#include <cstdint>
#include <string>

namespace takt {

/// What a thread does for its scheduler.
enum class ThreadRole : std::uint8_t {
  worker,    ///< Runs the pool's tasks.
  standby,   ///< A worker that was started in the place of a thread that blocks or waits.
  named,     ///< Serves a `NamedThread`, whether started or attached.
  timer,     ///< Sleeps until the next `delay` is due.
  blocking,  ///< Runs the tasks of `launch_blocking`.
};

/// How the OS should rank a thread that takt starts against others.
enum class ThreadPriority : std::uint8_t {
  low,       ///< Below other threads.
  normal,    ///< As the thread that made the scheduler.
  high,      ///< Above other threads. May need a privilege.
  realtime,  ///< Ahead of all ordinary threads. May need a privilege.
};

/// One of a scheduler's threads.
struct ThreadInfo {
  /// A named thread's name, or one like "takt-worker-3".
  std::string name{};
  /// What it does.
  ThreadRole role = ThreadRole::worker;
  /// What `Scheduler::thread_index` gives on this thread.
  int index = 0;
  /// The number by which the OS and debuggers know it.
  std::uint64_t os_id = 0;
};

}  // namespace takt

#include "takt/detail/pop_macros.hpp"
