#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <memory_resource>

#include "sync/atomic.hpp"
#include "sync/deque.hpp"
#include "sync/tally.hpp"
#include "task/job.hpp"

namespace takt::detail {

using JobDeque = Deque<Job>;

inline constexpr std::array all_priorities{Priority::high, Priority::normal, Priority::background};

/// The work that one thread has offered to the pool. Workers and other threads have the same.
class Lanes {
 public:
  explicit Lanes(std::pmr::memory_resource& memory)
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

  /// Around its thread's sleep. Searches pass over lanes that were left empty, so that sleeping
  /// workers cost the others little. Relaxed: the fence after the next push publishes it.
  void rest() noexcept {
    const auto is_empty = [](const JobDeque& deque) { return deque.empty(); };
    resting_.store(std::ranges::all_of(tasks_, is_empty), relaxed);
  }
  void resume() noexcept { resting_.store(false, relaxed); }

  /// How many jobs its thread has taken from other lanes.
  Tally& steals() noexcept { return steals_; }

 private:
  friend class Pool;

  // Starting capacities: more costs memory for every thread, and saves growing in an early frame.
  static constexpr JobDeque::Index few = 256;
  static constexpr JobDeque::Index many = 2048;

  std::array<JobDeque, all_priorities.size()> tasks_;
  std::array<JobDeque, all_priorities.size()> forks_;

  // Seldom written.
  Atomic<Lanes*> next_{nullptr};  // in the pool's ring
  Atomic<int> cache_group_{no_group};
  Atomic<bool> resting_{false};
  std::uint32_t number_ = 0;

  // The owner's: where its next `Pool::steal` and `Pool::steal_in_turn` begin.
  alignas(cache_line) Lanes* victim_ = this;
  Lanes* turn_ = this;
  Tally steals_;
};

}  // namespace takt::detail
