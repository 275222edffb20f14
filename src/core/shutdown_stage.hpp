#pragma once

#include <cstddef>
#include <cstdint>

#include "base/atomic.hpp"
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

/// The part of shutdown that every thread reads. api/shutdown.hpp drives it.
class alignas(cache_line) ShutdownStage {
 public:
  [[nodiscard]] Stage stage() const noexcept { return stage_.load(seq_cst); }
  void advance_to(Stage stage) noexcept {
    for (Stage now = this->stage();
         now < stage && !stage_.compare_exchange_weak(now, stage, seq_cst);) {
    }
  }

  /// `to` is the named thread that the task is for, if any.
  [[nodiscard]] Admission admits(Context& context, Priority priority,
                                 const NamedState* to = nullptr) const noexcept {
    return stage() == Stage::running ? Admission::accepted : admits_late(context, priority, to);
  }

  /// The thread that has called `Scheduler::shutdown`.
  [[nodiscard]] Context* driver() const noexcept { return driver_.load(seq_cst); }
  void set_driver(Context* driver) noexcept { driver_.store(driver, seq_cst); }

  /// A thread has fallen asleep or left, so the driver should look again.
  void note_idle(const Context& context) const noexcept {
    Context* const sleeper = driver();
    if (sleeper != nullptr && sleeper != &context) sleeper->parker.unpark();
  }

 private:
  // A thread that keeps submitting, or a command that keeps posting itself, would hold shutdown
  // open for ever. A larger allowance cancels less of what was about to end by itself.
  static constexpr std::size_t late_submissions_allowed = 10'000;

  TAKT_SLOW_PATH Admission admits_late(Context& context, Priority priority,
                                       const NamedState* to) const noexcept {
    if (stage() >= Stage::cancelling || priority == Priority::background) return Admission::refused;
    const bool is_rationed =
        context.activation == nullptr || (to != nullptr && context.scheduling.serving == to);
    if (is_rationed && ++context.shutdown.late_submissions > late_submissions_allowed)
      return Admission::refused;
    return Admission::accepted;
  }

  Atomic<Stage> stage_{Stage::running};
  Atomic<Context*> driver_{nullptr};
};

}  // namespace takt::detail
