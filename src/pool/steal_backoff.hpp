#pragma once

// A consumer that keeps up with a fast producer takes the producer's cache lines for every item,
// which costs both more than a tiny task does. Standing back for a moment turns items into batches.

#include <algorithm>
#include <chrono>
#include <concepts>
#include <cstdint>
#include <cstdlib>
#include <utility>

#include "base/atomic.hpp"
#include "base/counter.hpp"
#include "base/cpu.hpp"
#include "base/ticks.hpp"
#include "queue/run_queues.hpp"

namespace takt::detail {

/// Longer makes larger batches, and delays work in a short stream of tiny tasks more.
inline constexpr Ticks longest_standing_back = roughly(std::chrono::microseconds{7});

/// Longer keeps a thief further behind the lines that its victim is writing, and its first task
/// after the flood waiting longer.
inline constexpr Ticks longest_in_a_flood = roughly(std::chrono::microseconds{50});
/// What a steal costs the thief and its victim together, in cache misses.
inline constexpr Ticks worth_a_steal = roughly(std::chrono::nanoseconds{500});

void stand_back(Ticks since, Ticks span, std::predicate auto is_needed) noexcept {
  while (!is_needed() && ticks() - since < span) cpu_relax();
}

/// Holds back a thief whose last steal brought it tasks that each took less than they may have cost
/// their victim. A run of them counts too, since a thief that follows successors as fast as they
/// are launched takes as many cache lines as one that steals each.
class StealBackoff {
 public:
  /// `tasks_run` is the thief's own count.
  explicit StealBackoff(const Counter& tasks_run) noexcept : tasks_run_(&tasks_run) {}

  /// It has taken a task from `deque`.
  void stole_from(const JobDeque& deque) noexcept {
    if (std::exchange(vain_looks_, 0) > looks_in_a_lull) {
      pause_ = 0;
      return;  // without reading the clock, which would delay the task
    }
    victim_ = &deque;
    stole_at_ = ticks();
    run_before_steal_ = tasks_run_->value();
  }

  void looked_in_vain() noexcept { ++vain_looks_; }

  /// It has run out of its own work. If this gives true, it should `wait` before it steals again.
  [[nodiscard]] bool is_too_eager() noexcept {
    if (victim_ == nullptr) return false;
    const JobDeque& victim = *std::exchange(victim_, nullptr);
    const Ticks now = ticks();
    const std::uint64_t tasks = std::max<std::uint64_t>(tasks_run_->value() - run_before_steal_, 1);
    if (now - stole_at_ > std::max(tasks * worth_a_steal, pause_ / 4)) {
      pause_ = 0;
    } else if (is_outrun_by(victim, now) || victim.empty()) {
      // Either way nothing piles up that would not have anyway.
      pause_ = next_pause();
      must_wait_ = true;
    }
    return must_wait_;
  }

  void wait(std::predicate auto is_needed) noexcept {
    if (std::exchange(must_wait_, false)) stand_back(looked_at_, pause_, is_needed);
  }

 private:
  // Several microseconds' worth. Tasks that come further apart need no pacing.
  static constexpr std::uint64_t looks_in_a_lull = 128;

  // In a flood of tasks it goes on growing, but stays a small share of how long that has lasted.
  Ticks next_pause() noexcept {
    const std::uint64_t run = tasks_run_->value();
    const std::uint64_t batch = run - std::exchange(run_before_pause_, run);
    const Ticks usual = std::clamp(2 * pause_, worth_a_steal, longest_standing_back);
    const Ticks earned = batch * worth_a_steal / 2;
    return std::max(usual, std::min({pause_ + pause_ / 8, earned, longest_in_a_flood}));
  }

  // Whether the owner has pushed or popped several times as fast as anybody could steal.
  bool is_outrun_by(const JobDeque& victim, Ticks now) noexcept {
    const Ticks span = now - std::exchange(looked_at_, now);
    const JobDeque::Index end = victim.end();
    const auto moved = static_cast<std::int32_t>(end - std::exchange(last_end_, end));
    return static_cast<Ticks>(std::abs(std::int64_t{moved})) * worth_a_steal > 2 * span;
  }

  const Counter* tasks_run_;
  std::uint64_t vain_looks_ = 0;
  std::uint64_t run_before_steal_ = 0;
  std::uint64_t run_before_pause_ = 0;
  const JobDeque* victim_ = nullptr;
  Ticks stole_at_ = 0;
  Ticks looked_at_ = 0;
  JobDeque::Index last_end_ = 0;
  Ticks pause_ = 0;
  bool must_wait_ = false;
};

}  // namespace takt::detail
