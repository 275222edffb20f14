#pragma once

#include <cstdint>
#include <mutex>
#include <optional>

#include "core/runtime.hpp"
#include "takt/scheduler.hpp"
#include "thread/context.hpp"

namespace takt::detail {

/// Ends a scheduler. Its caller, the *driver*, lets work go on until every thread is asleep, then
/// cancels something that keeps them so, and repeats until nothing is left. See README.md.
class Shutdown {
 public:
  explicit Shutdown(Runtime& runtime) noexcept : runtime_(&runtime), state_(&runtime.shutdown()) {}

  void run(ShutdownOptions options);

  /// What `Hooks::resolve_quiescence` does.
  bool resolve_quiescence(Context& context) noexcept;

  // For `exit` from inside a task. See README.md.

  /// Whether the calling thread is one that `run` would wait for.
  [[nodiscard]] bool is_called_from_inside() const noexcept;
  /// For the thread that makes `scheduler`: if it ever calls `exit`, takt learns of that before any
  /// static object is destroyed. Does nothing in a plug-in, which that would keep loaded.
  static void watch_creator_for_exit(const Scheduler& scheduler) noexcept;
  /// The same for any thread of the program's own, but only for the static objects that exist now.
  void watch_for_exit() noexcept;
  /// What `Hooks::settle_for_exit` does.
  void settle_for_exit() noexcept;
  /// In place of `run`: no task starts any more, but nothing is cancelled, joined or freed.
  void halt() noexcept;

 private:
  bool await_quiescence(os::Deadline deadline) noexcept;
  void drain(Context& driver) noexcept;
  void close(Context& driver) noexcept;
  void log_what_was_cut_off(LogLevel level) const noexcept;
  bool unblock_something(Context& driver) noexcept;
  bool await_or_cut_off_promises(Context& driver) noexcept;
  [[nodiscard]] bool is_quiescent(const Context& driver) const noexcept;
  [[nodiscard]] std::optional<std::uint64_t> sum_of_park_counts(
      const Context& driver) const noexcept;

  Runtime* runtime_;
  ShutdownStage* state_;
  Atomic<bool> watches_for_exit_{false};
  std::mutex mutex_;                              // held by the driver
  std::optional<os::Deadline> promise_deadline_;  // the driver's own
};

}  // namespace takt::detail
