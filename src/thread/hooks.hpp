#pragma once

#include <memory>
#include <string>

namespace takt::detail {

class Context;

/// The only calls that the lower layers make to the scheduler that owns them. All are rare.
class Hooks {
 public:
  Hooks(const Hooks&) = delete;
  Hooks& operator=(const Hooks&) = delete;

  /// A thread has called into the scheduler for the first time, and got a new context.
  virtual void context_added(Context& context) noexcept = 0;
  /// On a thread that takt did not start for the pool, as it ends.
  virtual void thread_ending(Context& context) noexcept = 0;

  /// With 0 workers, there is pool work for the pumps of foreign event loops.
  virtual void call_wake_hooks() noexcept = 0;

  /// Before a thread sleeps during shutdown. The thread that drives the shutdown may itself be deep
  /// in a task that waits, and must drive on from there. True if it changed something.
  virtual bool resolve_quiescence(Context& context) noexcept = 0;
  /// The thread has queued work after shutdown looked for the last time.
  virtual void cancel_own_jobs(Context& context) noexcept = 0;

  /// For a destructor that `exit` calls from inside a task, in place of its wait. The other threads
  /// get time to finish what they can.
  virtual void settle_for_exit() noexcept = 0;

  /// Keeps the `Runtime` in memory, shut down, if the `Scheduler` is destroyed meanwhile.
  [[nodiscard]] virtual std::shared_ptr<Hooks> keep_state() noexcept = 0;

  /// For the watchdog.
  [[nodiscard]] virtual std::string explain_waits() = 0;

 protected:
  Hooks() = default;
  ~Hooks() = default;
};

}  // namespace takt::detail
