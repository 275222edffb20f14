#pragma once

// A consumer that keeps up with a fast producer takes the producer's cache lines for every item,
// which costs both more than a tiny task does. Standing back for a moment turns items into batches.

#include <algorithm>
#include <chrono>
#include <concepts>
#include <cstdint>
#include <cstdlib>
#include <utility>

#include "os/os.hpp"
#include "pool/lanes.hpp"
#include "sync/cpu.hpp"

namespace takt::detail {

/// Longer makes larger batches, and is the most by which work in a stream of tiny tasks is delayed.
inline constexpr std::chrono::microseconds longest_standing_back{8};

void stand_back_until(os::Deadline end, std::predicate auto is_needed) noexcept {
  while (!is_needed() && os::Clock::now() < end) cpu_relax();
}

/// Holds back a thief whose last steals brought it less work than they cost their victim.
class ThiefPacer {
 public:
  /// It has taken a task from `deque`.
  void stole_from(const JobDeque& deque) noexcept {
    victim_ = &deque;
    stole_at_ = os::Clock::now();
  }

  /// It has run out of its own work, and would steal again.
  void before_stealing(std::predicate auto is_needed) noexcept {
    if (victim_ == nullptr) return;
    const JobDeque& victim = *std::exchange(victim_, nullptr);
    const os::Deadline now = os::Clock::now();
    if (now - stole_at_ > std::max<Nanoseconds>(worth_a_steal, pause_ / 4)) {
      pause_ = {};
    } else if (is_outrun_by(victim, now) || victim.empty()) {
      // Either way nothing piles up that would not have anyway.
      pause_ = std::clamp<Nanoseconds>(2 * pause_, worth_a_steal, longest_standing_back);
      stand_back_until(now + pause_, is_needed);
    }
  }

 private:
  using Nanoseconds = std::chrono::nanoseconds;

  // About what a steal costs the thief and its victim together, in cache misses.
  static constexpr Nanoseconds worth_a_steal{600};

  // Whether the owner has pushed or popped several times as fast as anybody could steal.
  bool is_outrun_by(const JobDeque& victim, os::Deadline now) noexcept {
    const JobDeque::Index end = victim.end();
    const auto moved = static_cast<std::int32_t>(end - std::exchange(last_end_, end));
    return std::abs(std::int64_t{moved}) * worth_a_steal >
           2 * (now - std::exchange(looked_at_, now));
  }

  const JobDeque* victim_ = nullptr;
  os::Deadline stole_at_;
  os::Deadline looked_at_;
  JobDeque::Index last_end_ = 0;
  Nanoseconds pause_{};
};

}  // namespace takt::detail
