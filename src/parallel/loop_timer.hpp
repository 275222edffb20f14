#pragma once

#include <utility>

#include "base/ticks.hpp"
#include "base/tuning.hpp"
#include "parallel/plan.hpp"
#include "parallel/stripes.hpp"
#include "takt/chunk.hpp"

namespace takt::detail {

/// Times one thread's work on a loop, and makes the chunks smaller when it meets slow items.
class LoopTimer {
 public:
  explicit LoopTimer(Stripes& stripes) noexcept : stripes_(&stripes) {}

  /// The thread is about to run a chunk. A claim in another's stripe may have had to compete, and
  /// its time is left out: a loop that seemed dearer would be cut finer, and its threads would
  /// compete more.
  void resume(const Stripes::Walk& walk) noexcept {
    if (walk.is_stealing() && stripes_->plan().cost) began_ = ticks() - time_;
  }

  /// The thread has run `chunk`. If that took long, the rest of the loop is cut as if all its items
  /// were as slow. True if the thread has worked for longer than the whole loop should cost.
  bool lap(Chunk chunk) noexcept {
    const LoopPlan& plan = stripes_->plan();
    if (!plan.cost) return false;
    const Ticks before = std::exchange(time_, ticks() - began_);
    if (time_ - before > margin) [[unlikely]] {
      stripes_->limit_chunks(plan.largest_chunk_after(chunk, time_ - before));
    }
    return static_cast<double>(time_) > *plan.cost + margin;
  }

  [[nodiscard]] Ticks time() const noexcept { return time_; }

 private:
  static constexpr Ticks margin = roughly(tuning::loop_overrun);

  Stripes* stripes_;
  Ticks began_ = ticks();
  Ticks time_ = 0;
};

}  // namespace takt::detail
