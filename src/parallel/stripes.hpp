#pragma once

#include <algorithm>
#include <cstddef>
#include <limits>
#include <new>

#include "base/atomic.hpp"
#include "base/cpu.hpp"
#include "takt/chunk.hpp"

namespace takt::detail {

/// A loop's items, dealt into one stripe for each thread that is expected. A thread takes chunks
/// from its own stripe, where nobody competes and its cache may still be warm from the last loop,
/// and then from the others. Chunks shrink as a stripe empties, so that all threads end together.
class Stripes {
 public:
  /// Counts in grains, of which only the last may be short.
  struct alignas(cache_line) Cursor {
    Atomic<std::size_t> next;
    std::size_t end;
  };

  /// More stripes than this save little contention, and make each thread look at more of them.
  static constexpr std::size_t most = 48;

  static constexpr std::size_t most_invitations = 2;

  /// How a loop is divided.
  struct Plan {
    std::size_t items;
    std::size_t grain;
    std::size_t slots;  // how many threads can take part
    std::size_t stripes;
    bool is_brief = false;  // so it has no use for a thread that would have to wait for a CPU

    /// `count` is not 0. A `grain` of 0 is chosen here.
    static Plan make(std::size_t count, std::size_t grain, std::size_t threads) noexcept {
      if (grain == 0)
        grain = std::max<std::size_t>(1, count / (threads * default_grains_per_thread));
      const std::size_t grains = (count - 1) / grain + 1;
      return {count, grain, std::min(threads, grains), std::min({threads, grains, most})};
    }

    /// How many more threads the one in `slot` invites: as many as it has children in a binary
    /// tree. So a wide loop spreads in logarithmic time, and there are never more threads than
    /// slots.
    [[nodiscard]] std::size_t invitations(std::size_t slot) const noexcept {
      return std::min(most_invitations, slots - std::min(slots, most_invitations * slot + 1));
    }

    [[nodiscard]] std::size_t grains() const noexcept { return (items - 1) / grain + 1; }
  };

  /// `memory` has room for `plan.stripes` cursors.
  Stripes(const Plan& plan, Cursor* memory) noexcept : plan_(plan), cursors_(memory) {
    const std::size_t each = plan.grains() / plan.stripes;
    const std::size_t longer = plan.grains() % plan.stripes;
    for (std::size_t at = 0, begin = 0; at < plan.stripes; ++at) {
      const std::size_t end = begin + each + (at < longer ? 1 : 0);
      ::new (memory + at) Cursor{begin, end};
      begin = end;
    }
  }

  [[nodiscard]] const Plan& plan() const noexcept { return plan_; }
  [[nodiscard]] std::size_t count() const noexcept { return plan_.stripes; }

  /// One thread's way through the stripes.
  class Walk {
   public:
    Walk(const Stripes& stripes, std::size_t slot) noexcept
        : stripes_(&stripes),
          slot_(slot),
          at_(slot < stripes.count() ? slot : slot % stripes.count()),
          left_(stripes.count()) {}

    /// Claims the next chunk. False when every item has been claimed.
    bool next(Chunk& chunk, std::size_t most_grains = no_limit) noexcept {
      return claim(chunk, share_of_the_rest, most_grains);
    }

    [[nodiscard]] bool is_any_left() const noexcept {
      return std::any_of(stripes_->cursors_, stripes_->cursors_ + stripes_->count(),
                         [](const Cursor& one) { return one.next.load(relaxed) != one.end; });
    }

    /// Claims all that is left, and returns how many items that is.
    std::size_t abandon() noexcept {
      std::size_t items = 0;
      for (Chunk chunk; claim(chunk, 1, no_limit);) items += chunk.end - chunk.begin;
      return items;
    }

   private:
    static constexpr std::size_t no_limit = std::numeric_limits<std::size_t>::max();

    // Relaxed: a claim only divides the items. Whoever hands out the loop publishes it.
    bool claim(Chunk& chunk, std::size_t share, std::size_t most_grains) noexcept {
      for (; left_ != 0; --left_, at_ = following()) {
        Cursor& cursor = stripes_->cursors_[at_];
        for (std::size_t next = cursor.next.load(relaxed); next != cursor.end;) {
          const std::size_t end = next + std::min((cursor.end - next - 1) / share + 1, most_grains);
          if (!cursor.next.compare_exchange_weak(next, end, relaxed)) continue;
          if (end == cursor.end) prefetch_to_read(&stripes_->cursors_[following()]);
          const std::size_t begin = next * stripes_->plan_.grain;
          const std::size_t all_but_last = (end - next - 1) * stripes_->plan_.grain;
          const std::size_t last =
              std::min(stripes_->plan_.grain, stripes_->plan_.items - begin - all_but_last);
          chunk = {begin, begin + all_but_last + last, slot_};
          return true;
        }
      }
      return false;
    }

    [[nodiscard]] std::size_t following() const noexcept {
      return at_ + 1 == stripes_->count() ? 0 : at_ + 1;
    }

    const Stripes* stripes_;
    std::size_t slot_;
    std::size_t at_;
    std::size_t left_;
  };

 private:
  // Each of these balances uneven items better when it is larger, and costs more claims.
  static constexpr std::size_t share_of_the_rest = 4;
  static constexpr std::size_t default_grains_per_thread = 64;

  Plan plan_;
  Cursor* cursors_;
};

}  // namespace takt::detail
