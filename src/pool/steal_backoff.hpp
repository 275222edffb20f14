#pragma once

// A thief that keeps up with a fast producer takes the producer's cache lines for every task, which
// costs both more than a tiny task does. If the thief pauses for a moment, it gets a batch instead.

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <cstdlib>
#include <utility>

#include "base/atomic.hpp"
#include "base/counter.hpp"
#include "base/cpu.hpp"
#include "base/ticks.hpp"
#include "base/tuning.hpp"
#include "queue/run_queues.hpp"

namespace takt::detail {

/// Makes a thief pause if the tasks that it has run since its last steal took less time, each, than
/// a steal costs. Successors count too: following them as fast as they are launched takes as many
/// of the producer's cache lines as stealing each.
class StealBackoff {
 public:
  /// `tasks_run` is the thief's own count.
  explicit StealBackoff(const Counter& tasks_run) noexcept : tasks_run_(&tasks_run) {}

  /// The thief has taken a task from `deque`.
  void stole_from(const JobDeque& deque) noexcept {
    if (std::exchange(vain_looks_, 0) > tuning::searches_ending_backoff) {
      pause_ = 0;
      return;  // without reading the clock, which would delay the task
    }
    victim_ = &deque;
    stole_at_ = ticks();
    run_before_steal_ = tasks_run_->value();
  }

  void looked_in_vain() noexcept { ++vain_looks_; }

  /// The thief has run out of its own work. If this gives true, it should `wait` before it steals
  /// again.
  [[nodiscard]] bool is_too_eager() noexcept {
    if (victim_ == nullptr) return false;
    const JobDeque& victim = *std::exchange(victim_, nullptr);
    const Ticks now = ticks();
    const std::uint64_t tasks = std::max<std::uint64_t>(tasks_run_->value() - run_before_steal_, 1);
    if (now - stole_at_ > std::max(tasks * steal_cost, pause_ / 4)) {
      pause_ = 0;
    } else if (is_outrun_by(victim, now) || victim.empty()) {
      // A pause delays nothing: the deque is empty, or stealing cannot keep up with it anyway.
      pause_ = next_pause();
      must_wait_ = true;
    }
    return must_wait_;
  }

  void wait(std::predicate auto is_needed) noexcept {
    if (!std::exchange(must_wait_, false)) return;
    while (!is_needed() && ticks() - looked_at_ < pause_) cpu_relax();
  }

 private:
  static constexpr Ticks steal_cost = roughly(tuning::steal_cost);
  static constexpr Ticks usual_pause = roughly(tuning::usual_steal_backoff);
  static constexpr Ticks longest_pause = roughly(tuning::longest_steal_backoff);

  // The pause doubles up to the usual one. It grows beyond that only while each brings a batch that
  // would have cost twice as much to steal.
  Ticks next_pause() noexcept {
    const std::uint64_t run = tasks_run_->value();
    const std::uint64_t batch = run - std::exchange(run_before_pause_, run);
    const Ticks usual = std::clamp(2 * pause_, steal_cost, usual_pause);
    const Ticks earned = batch * steal_cost / 2;
    return std::max(usual, std::min({pause_ + pause_ / 8, earned, longest_pause}));
  }

  // Whether the owner has pushed or popped several times as fast as anybody could steal.
  bool is_outrun_by(const JobDeque& victim, Ticks now) noexcept {
    const Ticks span = now - std::exchange(looked_at_, now);
    const JobDeque::Index end = victim.end();
    const auto moved = static_cast<std::int32_t>(end - std::exchange(last_end_, end));
    return static_cast<Ticks>(std::abs(std::int64_t{moved})) * steal_cost > 2 * span;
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
