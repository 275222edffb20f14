#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "base/atomic.hpp"
#include "base/tuning.hpp"

namespace takt::detail {

/// Which of a loop's stripes may have items left. Without it, each thread would end a loop by
/// taking a cache line from every other thread, only to find its stripe empty.
///
/// Relaxed: an empty stripe stays empty, so an old value only makes a thread look for itself.
class OpenStripes {
 public:
  static constexpr std::size_t most = 64;

  /// Before the loop is published.
  void reset() noexcept { closed_.store(0, relaxed); }

  /// One thread's way through the stripes.
  class Tour {
   public:
    Tour(OpenStripes& shared, std::size_t stripes) noexcept
        : shared_(&shared), open_(~std::uint64_t{0} >> (most - stripes)) {}

    /// The thread has found `stripe` empty.
    void close(std::size_t stripe) noexcept {
      open_ &= ~(std::uint64_t{1} << stripe);
      if (std::popcount(open_) <= tuning::stripes_seen_directly) return;
      open_ &= ~shared_->closed_.fetch_or(~open_, relaxed);
    }

    /// A stripe that may be open, or none if all are empty. Threads that pass different numbers
    /// spread out over those that are left.
    [[nodiscard]] std::optional<std::size_t> choose(std::size_t thread) const noexcept {
      if (open_ == 0) return std::nullopt;
      std::uint64_t rest = open_;
      for (std::size_t skip = thread % static_cast<std::size_t>(std::popcount(open_)); skip != 0;
           --skip)
        rest &= rest - 1;
      return static_cast<std::size_t>(std::countr_zero(rest));
    }

   private:
    OpenStripes* shared_;
    std::uint64_t open_;  // as far as this thread knows
  };

 private:
  Atomic<std::uint64_t> closed_{0};
};

}  // namespace takt::detail
