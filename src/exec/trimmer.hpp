#pragma once

#include <cstdint>

#include "base/atomic.hpp"
#include "base/cpu.hpp"
#include "base/ticks.hpp"
#include "base/tuning.hpp"
#include "takt/detail/function_ref.hpp"
#include "thread/context.hpp"

namespace takt::detail {

/// One pass over all of a scheduler's memory, which returns what is no longer needed. Each pass
/// ends a *trim period*. See memory/README.md.
class TrimPass {
 public:
  /// Does the next small part. False if that was the last; the next call then begins a new pass.
  /// The caller is in an `EntryScope`, and holds no lock.
  [[nodiscard]] bool step(Context& context) noexcept;

 private:
  enum class Stage : std::uint8_t { buffers, heaps, regions };

  Stage stage_ = Stage::buffers;
  Context* next_ = nullptr;  // whose heap and deques come next
};

/// Decides when a `TrimPass` is made, and by whom. It has no thread and sets no timer: threads that
/// are awake anyway do the steps, one thread at a time. The caller holds no lock.
///
/// A real-time scheduler is never trimmed, as a pass locks every heap, and frees what a callback
/// will need again.
class alignas(cache_line) Trimmer {
 public:
  /// Whether a worker that has run out of jobs should call `trim_while_idle` before it sleeps.
  [[nodiscard]] bool wants_idle_worker(const Context& context) const noexcept;
  /// Works on the pass until a job is queued. The worker must count as awake and not searching, as
  /// it does in a job: a step may take long, and may run the user's destructors, which may block.
  void trim_while_idle(Context& context) noexcept;

  /// For a thread that has other things to do. If no idle worker has finished the pass in time, it
  /// works on that for a moment.
  TAKT_FAST_PATH void trim_if_overdue(Context& context) noexcept {
    if (++context.scheduling.calls_since_trim_check >= tuning::calls_per_trim_check) [[unlikely]] {
      check_and_trim(context);
    }
  }

 private:
  [[nodiscard]] bool is_due() const noexcept;
  void check_and_trim(Context& context) noexcept;
  void trim_until(Context& context, FunctionRef<bool()> must_stop) noexcept;

  // Relaxed: they are written while `is_busy_` is held, and are otherwise hints.
  Atomic<Ticks> pass_ended_{ticks()};
  Atomic<Ticks> paused_{0};

  Atomic<bool> is_busy_{false};  // a lock that nobody waits for
  TrimPass pass_;                // under that lock
};

}  // namespace takt::detail
