#pragma once

#include <cstdint>

#include "base/atomic.hpp"
#include "base/cpu.hpp"

namespace takt::detail {

/// The right to search every deque, which one idle worker has at a time. Its holder keeps showing
/// that it runs, so that another worker can take over if it is preempted. See README.md.
class alignas(cache_line) SearchToken {
 public:
  /// The holder and its count of heartbeats, or `free`.
  // NOLINTNEXTLINE(performance-enum-size): it has many values without names
  enum class Mark : std::uint64_t { free = 0 };

  [[nodiscard]] Mark mark() const noexcept { return mark_.load(seq_cst); }

  /// Takes it if its mark is still `seen`. Returns the worker's own mark, or else `free`.
  [[nodiscard]] Mark take(int worker, Mark seen = Mark::free) noexcept {
    return mark() == seen ? replace(seen, Mark{static_cast<std::uint64_t>(worker) + 1})
                          : Mark::free;
  }

  /// For the holder. Returns its new mark, or `free` if another worker has taken over.
  [[nodiscard]] Mark beat(Mark own) noexcept {
    return replace(own, Mark{static_cast<std::uint64_t>(own) + one_beat});
  }
  void give_up(Mark own) noexcept { replace(own, Mark::free); }

 private:
  static constexpr std::uint64_t one_beat = std::uint64_t{1} << 32U;

  Mark replace(Mark old, Mark next) noexcept {
    return mark_.compare_exchange_strong(old, next, seq_cst) ? next : Mark::free;
  }

  Atomic<Mark> mark_{Mark::free};
};

}  // namespace takt::detail
