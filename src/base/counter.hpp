#pragma once

#include <cstdint>

#include "base/atomic.hpp"

namespace takt::detail {

/// Whether this build has the counters and probes that statistics and traces need.
#if defined(TAKT_NO_PROBES)
inline constexpr bool has_probes = false;
#else
inline constexpr bool has_probes = true;
#endif

/// A count that one thread keeps and any may read. Relaxed: it orders nothing.
class Counter {
 public:
  void add(std::uint64_t amount = 1) noexcept { count_.store(value() + amount, relaxed); }
  [[nodiscard]] std::uint64_t value() const noexcept { return count_.load(relaxed); }

 private:
  Atomic<std::uint64_t> count_{0};
};

/// A counter for statistics alone. It stays 0 without probes, so no decision may rest on one.
class StatCounter {
 public:
  void add(std::uint64_t amount = 1) noexcept {
    if constexpr (has_probes) counter_.add(amount);
  }
  [[nodiscard]] std::uint64_t value() const noexcept { return counter_.value(); }

 private:
  Counter counter_;
};

}  // namespace takt::detail
