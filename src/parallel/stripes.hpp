#pragma once

#include <algorithm>
#include <cstddef>
#include <limits>
#include <new>
#include <optional>

#include "base/atomic.hpp"
#include "base/cpu.hpp"
#include "base/tuning.hpp"
#include "parallel/open_stripes.hpp"
#include "parallel/plan.hpp"
#include "takt/chunk.hpp"

namespace takt::detail {

/// A loop's items, dealt into one stripe for each thread that is expected. A thread takes chunks
/// from its own stripe, where nobody competes and its cache may still be warm from the last loop,
/// and then from the others. Chunks shrink as a stripe empties, so that all threads end together.
class Stripes {
 public:
  /// Counts in grains.
  struct alignas(cache_line) Cursor {
    Atomic<std::size_t> next;
    std::size_t end;
  };

  /// `memory` has room for `plan.stripes()` cursors.
  Stripes(const LoopPlan& plan, Cursor* memory) noexcept
      : plan_(plan), cursors_(memory), count_(plan.stripes()), largest_(plan.largest) {
    const std::size_t each = plan.grains / count_;
    const std::size_t longer = plan.grains % count_;
    for (std::size_t dealt = 1, begin = 0; dealt <= count_; ++dealt) {
      std::size_t end = dealt * each + std::min(dealt, longer);
      if (dealt != count_ && plan.smallest >= LoopPlan::alignment) end = LoopPlan::aligned(end);
      ::new (memory + dealt - 1) Cursor{begin, end};
      begin = end;
    }
  }

  [[nodiscard]] const LoopPlan& plan() const noexcept { return plan_; }

  /// From now on no thread claims more than `grains` at once. Relaxed: any size is correct.
  void limit_chunks(std::size_t grains) noexcept {
    if (grains < largest_.load(relaxed)) largest_.store(grains, relaxed);
  }

  /// One thread's way through the stripes.
  class Walk {
   public:
    Walk(Stripes& stripes, std::size_t slot) noexcept
        : stripes_(&stripes),
          slot_(slot),
          at_(slot < stripes.count_ ? slot : slot % stripes.count_),
          tour_(stripes.open_, stripes.count_) {}

    /// Claims the next chunk. False when every item has been claimed.
    bool next(Chunk& chunk) noexcept {
      return claim(chunk, stripes_->plan_.smallest, stripes_->largest_.load(relaxed));
    }

    /// Whether the last chunk came from another thread's stripe.
    [[nodiscard]] bool is_stealing() const noexcept { return at_ != slot_; }

    /// Claims all that is left, and returns how many items that is.
    std::size_t abandon() noexcept {
      std::size_t items = 0;
      for (Chunk chunk; claim(chunk, no_limit, no_limit);) items += chunk.end - chunk.begin;
      return items;
    }

   private:
    static constexpr std::size_t no_limit = std::numeric_limits<std::size_t>::max();

    // Relaxed: a claim only divides the items. Whoever hands out the loop publishes it.
    TAKT_FAST_PATH bool claim(Chunk& chunk, std::size_t smallest, std::size_t largest) noexcept {
      const LoopPlan& plan = stripes_->plan_;
      for (; at_; at_ = tour_.choose(slot_)) {
        Cursor& cursor = stripes_->cursors_[*at_];
        for (std::size_t next = cursor.next.load(relaxed); next != cursor.end;) {
          const std::size_t rest = cursor.end - next;
          const std::size_t share =
              std::max(LoopPlan::aligned(rest / tuning::stripe_share), smallest);
          const std::size_t end = next + std::min({share, largest, rest});
          if (!cursor.next.compare_exchange_weak(next, end, relaxed)) continue;

          chunk = {next * plan.grain, end == plan.grains ? plan.items : end * plan.grain, slot_};
          return true;
        }
        tour_.close(*at_);
      }
      return false;
    }

    const Stripes* stripes_;
    std::size_t slot_;
    std::optional<std::size_t> at_;
    OpenStripes::Tour tour_;
  };

 private:
  LoopPlan plan_;
  Cursor* cursors_;
  std::size_t count_;
  Atomic<std::size_t> largest_;
  alignas(cache_line) OpenStripes open_;
};

}  // namespace takt::detail
