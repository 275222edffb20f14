#pragma once

#include <cstdint>
#include <mutex>
#include <optional>

#include "base/atomic.hpp"
#include "takt/scheduler.hpp"
#include "thread/context.hpp"

namespace takt::detail {

/// How far shutdown has come. It only ever advances.
enum class Stage : std::uint8_t {
  running,
  draining,    ///< What can run still does.
  cancelling,  ///< Nothing starts any more.
  closed,      ///< Threads end, and whoever queues a task cancels it too.
};

/// Whether a new task is taken on, or cancelled at once.
enum class Admission : std::uint8_t { accepted, refused };

/// Ends a scheduler. Its caller, the *driver*, lets work go on until every thread is asleep, then
/// cancels something that keeps them so, and repeats until nothing is left. See README.md.
class alignas(cache_line) Shutdown {
 public:
  explicit Shutdown(Runtime& runtime) noexcept : runtime_(&runtime) {}

  [[nodiscard]] Stage stage() const noexcept { return stage_.load(seq_cst); }

  /// `to` is the named thread that the task is for, if any.
  [[nodiscard]] Admission admits(Context& context, Priority priority,
                                 const NamedState* to = nullptr) noexcept {
    return stage() == Stage::running ? Admission::accepted : admits_late(context, priority, to);
  }

  void run(ShutdownOptions options);

  /// A thread has fallen asleep or left, so the driver should look again.
  void note_idle(const Context& context) noexcept {
    Context* const driver = driver_.load(seq_cst);
    if (driver != nullptr && driver != &context) driver->parker.unpark();
  }

  /// Called before any sleep. The driver may itself be deep in a task that waits, and must drive on
  /// from there. True if it changed something.
  bool resolve_quiescence(Context& context) noexcept;

 private:
  Admission admits_late(Context& context, Priority priority, const NamedState* to) const noexcept;
  void advance_to(Stage stage) noexcept;
  void drain(Context& driver) noexcept;
  void close(Context& driver) noexcept;
  bool unblock_something(Context& driver) noexcept;
  [[nodiscard]] bool is_quiescent(const Context& driver) const noexcept;
  [[nodiscard]] std::optional<std::uint64_t> sum_of_park_counts(
      const Context& driver) const noexcept;

  Atomic<Stage> stage_{Stage::running};
  Atomic<Context*> driver_{nullptr};
  Runtime* runtime_;
  std::mutex mutex_;  // held by the driver
};

}  // namespace takt::detail
