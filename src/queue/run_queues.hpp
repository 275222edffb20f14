#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <memory_resource>

#include "base/atomic.hpp"
#include "base/counter.hpp"
#include "sync/deque.hpp"
#include "task/job.hpp"

namespace takt::detail {

using JobDeque = Deque<Job>;

inline constexpr std::array all_priorities{Priority::high, Priority::normal, Priority::background};

/// The work that one thread has offered to the pool. Workers and other threads have the same.
class RunQueues {
 public:
  explicit RunQueues(std::pmr::memory_resource& memory)
      : tasks_{{{memory, few}, {memory, many}, {memory, few}}},
        forks_{{{memory, few}, {memory, few}, {memory, few}}} {}

  /// Launched and posted work, which stays until somebody runs it.
  JobDeque& tasks(Priority priority) noexcept { return tasks_[static_cast<std::size_t>(priority)]; }

  /// Branches of joins and invitations to loops. The call that pushes one pops it again, so that
  /// pop gives either that very piece or, if it was stolen, nothing.
  JobDeque& forks(Priority priority) noexcept { return forks_[static_cast<std::size_t>(priority)]; }

  /// Which cache the thread is under, or `no_group`.
  static constexpr int no_group = -1;
  [[nodiscard]] int cache_group() const noexcept { return cache_group_.load(relaxed); }
  void set_cache_group(int group) noexcept { cache_group_.store(group, relaxed); }

  /// Around its thread's sleep. Searches pass over run queues that were left empty, so that
  /// sleeping workers cost the others little. Relaxed: the fence after the next push publishes it.
  void rest() noexcept {
    const auto is_empty = [](const JobDeque& deque) { return deque.empty(); };
    resting_.store(std::ranges::all_of(tasks_, is_empty) && std::ranges::all_of(forks_, is_empty),
                   relaxed);
  }
  void resume() noexcept { resting_.store(false, relaxed); }

  /// How many jobs its thread has taken from other run queues.
  StatCounter& steals() noexcept { return steals_; }

 private:
  friend class StealRing;

  // Starting capacities: more costs memory for every thread, and saves growing in an early frame.
  static constexpr JobDeque::Index few = 256;
  static constexpr JobDeque::Index many = 2048;

  std::array<JobDeque, all_priorities.size()> tasks_;
  std::array<JobDeque, all_priorities.size()> forks_;

  // Seldom written.
  Atomic<RunQueues*> next_{nullptr};  // in the pool's ring
  Atomic<int> cache_group_{no_group};
  Atomic<bool> resting_{false};
  std::uint32_t number_ = 0;

  // The owner's: where its next `StealRing::steal` and `StealRing::steal_in_turn` begin.
  alignas(cache_line) RunQueues* victim_ = this;
  RunQueues* turn_ = this;
  StatCounter steals_;
};

}  // namespace takt::detail
