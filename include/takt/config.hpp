#pragma once

#include "takt/detail/push_macros.hpp"

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <functional>
#include <memory_resource>
#include <optional>
#include <string_view>

#include "takt/detail/export.hpp"
#include "takt/options.hpp"
#include "takt/thread_info.hpp"

namespace takt {

class Observer;

namespace detail {
TAKT_API int default_workers();
}  // namespace detail

/// How much a log message matters.
enum class LogLevel : std::uint8_t {
  info,     ///< A request was carried out.
  warning,  ///< A request was refused, or a limit was reached.
};

/// Whether takt moves threads between the CPUs that their affinity masks allow.
enum class Migration : std::uint8_t {
  /// A thread that takt wakes is kept off the CPU of the one that goes on running, and during a
  /// `Frame` an idle thread gives its CPU to one that has been preempted. Nothing stays pinned.
  automatic,
  /// The core never sets a mask. Use it in a sandbox that kills a program for trying.
  off,
};

/// A scheduler's settings. Every callback may be called from any thread, and must not throw.
struct Config {
  /// How many workers run at once. By default one less than the CPUs that the process may use,
  /// given its affinity mask and cgroup quota, and at least 1. With 0 no thread is created, and
  /// waits and pumps run the pool's tasks.
  int workers = detail::default_workers();
  /// The limit to which worker counts are clamped, itself at most 4096. By default the largest of
  /// 64, the usable CPUs and `workers`.
  std::optional<int> max_workers{};
  /// Bytes of stack for each thread that takt creates. 0 is the OS's default, but at least
  /// 8 MiB. That is address space: a stack takes memory only as far as it is used.
  std::size_t stack_size = 0;
  /// How long an idle thread looks for work before it sleeps. Longer saves wake-ups and costs CPU.
  Duration spin = std::chrono::microseconds{50};
  /// How many workers may run background tasks at once, at least 1. Whatever this says, one
  /// worker stays free of them, unless it is the only one.
  std::optional<int> max_background{};
  /// How many threads may be added, at most 4096, to take the places of blocked workers and the
  /// cores of waiting threads. Each ends once it is idle.
  int max_standby = 4096;
  /// The source of all task memory; null means `new` and `delete`. It must outlive the scheduler
  /// and every `Task`, `Event` and `Promise`. One scheduler never calls it from two threads at
  /// once.
  std::pmr::memory_resource* memory = nullptr;
  /// Receives takt's messages. By default warnings go to standard error.
  std::function<void(LogLevel, std::string_view)> log{};
  /// Receives an exception that escaped a posted task and has nowhere else to go. By default it is
  /// printed and the program terminates, unless it is a `Cancelled`, which is only logged.
  std::function<void(std::exception_ptr)> on_error{};
  /// Runs on each thread that takt creates, before its first task.
  std::function<void(const ThreadInfo&)> on_thread_start{};
  /// Runs on each thread that takt creates, after its last task.
  std::function<void(const ThreadInfo&)> on_thread_end{};
  /// Hears of every thread and span. It must outlive the scheduler.
  Observer* observer = nullptr;
  /// Once a wait with no time-out has had nothing to do for this long, the log gets
  /// `Scheduler::explain_waits`. It needs no thread of its own.
  Duration watchdog = Duration::forever();
  /// For tests: the workers, the started named threads and the thread that makes the scheduler take
  /// turns, one at a time, changing only inside calls to takt. The seed makes every choice, so the
  /// order repeats as long as tasks block only through takt, and no other thread or clock takes
  /// part.
  std::optional<std::uint64_t> shuffle_seed{};
  /// How long a thread may keep its turn without calling takt. Then it is taken to be blocked, and
  /// the others go on, which is logged.
  Duration shuffle_patience = std::chrono::seconds{1};
  /// See docs/pinning.md. It is also off once the OS has refused to move a thread.
  Migration migration = Migration::automatic;
  /// Asked of the OS for the workers. A refusal is logged, and they run all the same. `realtime`
  /// also makes this a scheduler that an audio callback may use: see docs/realtime.md.
  ThreadPriority worker_priority = ThreadPriority::normal;
  /// How many tasks of `launch_blocking` may run at once, at most 4096.
  int max_blocking = 1024;
};

}  // namespace takt

#include "takt/detail/pop_macros.hpp"
