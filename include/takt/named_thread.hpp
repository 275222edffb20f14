#pragma once

#include "takt/detail/push_macros.hpp"

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "takt/detail/export.hpp"
#include "takt/executor.hpp"
#include "takt/options.hpp"
#include "takt/thread_info.hpp"

namespace takt {

class NamedThread;
class Scheduler;

namespace detail {
class NamedState;
}  // namespace detail

/// A named thread's settings.
struct NamedThreadOptions {
  /// The thread whose pumps and waits serve this one while nobody else does.
  NamedThread* fallback = nullptr;
  /// Tells a foreign event loop that there is something to pump. Called on the posting thread, at
  /// most once between two pumps. It must not throw or pump. With 0 workers there is no thread to
  /// call it when a `delay` is due.
  std::function<void()> on_wake{};
  /// Runs on the started thread before `start` returns, which rethrows what it throws.
  std::function<void()> on_start{};
  /// Asked of the OS for the started thread. A refusal is logged, and the thread runs all the same.
  ThreadPriority os_priority = ThreadPriority::normal;
  /// False leaves an exception from a posted command uncaught, so a debugger stops at the throw.
  bool catch_exceptions = true;
};

/// Limits on one pump.
struct PumpOptions {
  /// No task starts once this much time has passed.
  Duration budget = Duration::forever();
};

/// What one pump did.
struct PumpResult {
  /// How many tasks ran.
  std::size_t ran = 0;
  /// Whether another pump would find work.
  bool more = false;
};

/// A named thread's second queue, whose tasks a main-queue task can wait for or pump.
class TAKT_API LocalQueue : public Executor {
 public:
  /// Like `NamedThread::pump`, for this queue alone. A main-queue task may call it.
  PumpResult pump(PumpOptions options = {});

 private:
  friend NamedThread;
  using Executor::Executor;
};

/// A thread with a job of its own, such as Game or Render, and the queues that feed it.
///
/// Its tasks run one at a time, and are never stolen. Within one queue and priority, if one post
/// happens before another, from whichever threads, it runs first. Dependants of one task are queued
/// in launch order. The order holds across `start` and `stop`.
class TAKT_API NamedThread : public Executor {
 public:
  /// Creates the queues. Nobody serves them yet but the fallback; without one, work waits.
  NamedThread(Scheduler& scheduler, std::string_view name, NamedThreadOptions options = {});
  /// Stops the thread once it has run what is queued, and a batch that those tasks post to it. Then
  /// it cancels what remains or arrives later. From one of the thread's own tasks it cancels what
  /// is queued, and the thread ends when that task has returned.
  ~NamedThread();

  /// Makes the calling thread the one that serves these queues, in its pumps, and in the waits that
  /// need them. In a real-time scheduler, a driver's thread may call it from its first callback.
  /// @throws Error if they have a thread, or the caller is a worker or has a name already.
  void attach();
  /// Undoes `attach`. A thread that ends detaches itself.
  /// @throws Error if the caller is not attached, or is inside one of these queues.
  void detach();

  /// Starts a thread that serves these queues, and returns once it is attached. Revives a thread
  /// that has crashed.
  /// @throws Error if the queues have a healthy thread, or the OS refuses one.
  void start();
  /// Waits for what is queued, then ends the started thread, if any. The fallback takes over.
  /// @throws Error if called on that thread.
  void stop();

  /// Runs what was queued on entry: here, on the threads that fall back on this one and, with 0
  /// workers, in the pool.
  /// @throws Error if the caller does not serve these queues, or is inside one.
  PumpResult pump(PumpOptions options = {});
  /// Pumps, and sleeps between pumps, until asked to return and idle, or until shutdown.
  void run();
  /// Waits for `task`, and meanwhile serves all of this thread's queues that the caller is not
  /// inside, and those that fall back on it. `Task::wait` serves them only as far as the task
  /// needs.
  /// @throws Error if the caller does not serve these queues, or as `Task::wait` does.
  Status run_until(const Task<>& task);
  /// Asks `run` to return. If it has not begun, the request is kept.
  void request_return();

  /// The second queue.
  [[nodiscard]] LocalQueue& local() noexcept { return local_; }
  /// An empty normal task on the main queue: it ends after everything queued there before it.
  Task<> fence();

  /// Whether the caller is attached to this thread, or is inside one of its tasks as the fallback.
  [[nodiscard]] bool is_current() const;
  /// The name given at construction.
  [[nodiscard]] const std::string& name() const noexcept;

  /// False from a crash until the next `start`. An exception that escapes a posted command crashes
  /// a started thread; its queued and later tasks then fail with that exception.
  [[nodiscard]] bool healthy() const noexcept;
  /// The text of the crash, or nothing while healthy.
  [[nodiscard]] std::string error() const;
  /// Crashes the thread on behalf of the host's crash handler or watchdog, even if it is stuck in a
  /// task. It allocates and takes locks, so it is not async-signal-safe.
  void fail(std::string_view reason);

 private:
  friend detail::Access;
  explicit NamedThread(detail::NamedState& named) noexcept;
  detail::NamedState* impl_;
  LocalQueue local_;
};

}  // namespace takt

#include "takt/detail/pop_macros.hpp"
