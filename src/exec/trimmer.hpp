#pragma once

#include <cstdint>

#include "base/atomic.hpp"
#include "base/cpu.hpp"
#include "base/ticks.hpp"
#include "base/tuning.hpp"
#include "takt/detail/function_ref.hpp"
#include "thread/context.hpp"

namespace takt::detail {

/// Returns the memory that a scheduler has stopped needing, in one pass each trim period. It has no
/// thread and sets no timer: threads that are awake anyway do the pass in small steps, one thread
/// at a time. The caller holds no lock. See memory/README.md.
class alignas(cache_line) Trimmer {
 public:
  /// For a worker that is about to sleep. If a pass is due, works on it until `is_needed()`.
  void trim_while_idle(Context& context, FunctionRef<bool()> is_needed) noexcept;

  /// For a thread that has other things to do. If no idle worker has finished the pass in time, it
  /// works on that for a moment.
  TAKT_FAST_PATH void trim_if_overdue(Context& context) noexcept {
    if (++context.scheduling.calls_since_trim_check >= tuning::calls_per_trim_check) [[unlikely]] {
      check_and_trim(context);
    }
  }

 private:
  enum class Stage : std::uint8_t { buffers, heaps, regions };

  void check_and_trim(Context& context) noexcept;
  [[nodiscard]] bool step(Context& context) noexcept;

  // Relaxed: they are written while `is_busy_` is held, and are otherwise hints.
  Atomic<Ticks> pass_ended_{ticks()};
  Atomic<Ticks> paused_{0};

  Atomic<bool> is_busy_{false};  // guards the rest
  Stage stage_ = Stage::buffers;
  Context* next_ = nullptr;  // whose heap and deques come next
};

}  // namespace takt::detail
