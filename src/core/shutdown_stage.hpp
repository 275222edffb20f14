#pragma once

#include <cstddef>
#include <cstdint>
#include <exception>

#include "base/atomic.hpp"
#include "core/late_work.hpp"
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
enum class Admission : std::uint8_t {
  accepted,
  late,  ///< Taken on while shutdown drains. The caller must `record_late` it before it can start.
  refused,
};

/// The part of shutdown that every thread reads. api/shutdown.hpp drives it.
class alignas(cache_line) ShutdownStage {
 public:
  [[nodiscard]] Stage stage() const noexcept { return stage_.load(seq_cst); }
  void advance_to(Stage stage) noexcept {
    for (Stage now = this->stage();
         now < stage && !stage_.compare_exchange_weak(now, stage, seq_cst);) {
    }
  }

  [[nodiscard]] Admission admits(Context& context, Priority priority) noexcept {
    return stage() == Stage::running ? Admission::accepted : admits_late(context, priority);
  }
  /// For a task that carries on work which has been admitted already.
  [[nodiscard]] Admission admits_continuation() const noexcept {
    return stage() == Stage::running ? Admission::accepted : Admission::late;
  }

  /// For a job that is about to start: whether to cancel it instead. After `halt`, this never
  /// returns.
  [[nodiscard]] bool cancels(Context& context, const Job& job) noexcept {
    return stage() != Stage::running && cancels_late(context, job);
  }

  /// For `exit` from inside a task: each thread that is about to start a job sleeps for ever
  /// instead.
  void halt() noexcept {
    is_halted_.store(true, seq_cst);
    advance_to(Stage::draining);
  }
  [[nodiscard]] bool is_halted() const noexcept { return is_halted_.load(seq_cst); }

  [[nodiscard]] LateWork& late_work() noexcept { return late_work_; }

  /// Until when shutdown waits for threads that it cannot stop. The first call starts the time.
  [[nodiscard]] os::Deadline deadline_for_others() noexcept;

  // What shutdown has cut off, for its one line in the log.

  /// Shutdown is about to cancel something. Later cancellations are taken to follow from that.
  void begin_cutting() noexcept { is_cutting_.store(true, seq_cst); }
  [[nodiscard]] bool is_cutting() const noexcept { return is_cutting_.load(seq_cst); }
  /// A task ends as cancelled. It counts only after `begin_cutting`.
  void note_cancelled() noexcept {
    if (is_cutting()) cut_off_.fetch_add(1, seq_cst);
  }
  /// Whether `error`, which has escaped a task, is a `Cancelled` that shutdown has caused. If so it
  /// is counted, and needs no other handling.
  [[nodiscard]] bool absorbs(const std::exception_ptr& error) noexcept;
  [[nodiscard]] std::size_t cut_off() const noexcept { return cut_off_.load(seq_cst); }

  /// The thread that has called `Scheduler::shutdown`.
  [[nodiscard]] Context* driver() const noexcept { return driver_.load(seq_cst); }
  void set_driver(Context* driver) noexcept { driver_.store(driver, seq_cst); }

  /// A thread has fallen asleep or left, so the driver should look again.
  void note_idle(const Context& context) const noexcept {
    Context* const sleeper = driver();
    if (sleeper != nullptr && sleeper != &context) sleeper->parker.unpark();
  }

 private:
  // How many jobs each thread may submit during shutdown from outside any task. A higher limit lets
  // a longer burst finish, and lets a thread that never stops queue more.
  static constexpr std::size_t most_outside_submissions = 100'000;

  Admission admits_late(Context& context, Priority priority) noexcept;
  bool cancels_late(Context& context, const Job& job) noexcept;

  Atomic<Stage> stage_{Stage::running};
  Atomic<Context*> driver_{nullptr};
  Atomic<bool> is_cutting_{false};
  Atomic<bool> is_halted_{false};

  // Written only during shutdown.
  Atomic<std::size_t> cut_off_{0};
  Atomic<os::Deadline> deadline_for_others_{os::never};
  LateWork late_work_;
};

}  // namespace takt::detail
