#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <memory_resource>
#include <mutex>

#include "base/atomic.hpp"
#include "base/counter.hpp"
#include "base/tuning.hpp"
#include "sync/active_set.hpp"
#include "sync/deque.hpp"
#include "sync/spin_lock.hpp"
#include "task/job.hpp"

namespace takt::detail {

using JobDeque = Deque<Job>;

inline constexpr std::array all_priorities{Priority::high, Priority::normal, Priority::background};

/// The work that one thread has offered to the pool. Workers and other threads have the same.
class RunQueues {
 public:
  /// Those of a real-time scheduler start larger. They also never rest, as a scan would then share
  /// a lock with their owner.
  explicit RunQueues(std::pmr::memory_resource& memory, Context* owner = nullptr,
                     bool is_realtime = false)
      : tasks_{deques(memory, is_realtime ? ample : few, is_realtime ? ample : many)},
        forks_{deques(memory, is_realtime ? ample : few, is_realtime ? ample : few)},
        owner_(owner),
        may_rest_(!is_realtime) {
    adopt();
  }

  [[nodiscard]] Context* owner() const noexcept { return owner_; }

  /// `Context::is_worker`, for other threads. Relaxed: it only guides their speed.
  [[nodiscard]] bool is_owned_by_worker() const noexcept {
    return is_owned_by_worker_.load(relaxed);
  }
  void set_owned_by_worker() noexcept { is_owned_by_worker_.store(true, relaxed); }

  /// Launched and posted work, which stays until somebody runs it.
  JobDeque& tasks(Priority priority) noexcept { return tasks_[static_cast<std::size_t>(priority)]; }

  /// Branches of joins and invitations to loops. The call that pushes one pops it again, so that
  /// pop gives either that very job or, if it was stolen, nothing.
  JobDeque& forks(Priority priority) noexcept { return forks_[static_cast<std::size_t>(priority)]; }

  /// Threads whose CPUs share a cache have the same group. It is `no_group` if that is not known.
  static constexpr int no_group = -1;
  [[nodiscard]] int cache_group() const noexcept { return cache_group_.load(relaxed); }
  void set_cache_group(int group) noexcept { cache_group_.store(group, relaxed); }

  /// The owner calls these before and after it sleeps, and pushes nothing in between. Scans skip
  /// the run queues of a resting thread once they are empty. `resume` does nothing if the thread is
  /// not resting.
  void rest() noexcept {
    if (!may_rest_) return;
    const std::lock_guard lock{activity_lock_};
    if (activity_.load(relaxed) != Activity::running) return;
    activity_.store(Activity::draining, relaxed);
    deactivate_if_empty();
  }
  void resume() noexcept {
    const std::lock_guard lock{activity_lock_};
    // The fence after the next push also publishes the activation.
    if (activity_.load(relaxed) == Activity::inactive) place_.activate();
    activity_.store(Activity::running, relaxed);
  }

  /// For an owner that is ending. Like `rest`, and also lets every grown deque be trimmed.
  void abandon() noexcept {
    for (JobDeque& deque : tasks_) deque.allow_trimming_above(0);
    rest();
  }
  /// For a thread that becomes the owner.
  void adopt() noexcept {
    for (JobDeque& deque : tasks_) deque.allow_trimming_above(tuning::deque_slots_kept);
    resume();
  }

  /// Any thread, once a trim period. Forks grow only as deep as a stack, and keep their buffers.
  void trim() noexcept {
    for (JobDeque& deque : tasks_) deque.trim();
  }

  /// How many jobs its thread has taken from other run queues.
  StatCounter& steals() noexcept { return steals_; }

 private:
  friend class StealRing;

  using Place = ActiveSet<RunQueues>::Place;

  enum class Activity : std::uint8_t {
    running,
    draining,  ///< Its thread rests, but the deques held work when last looked at.
    inactive,  ///< Its thread rests, and scans skip it.
  };

  static constexpr JobDeque::Index few = tuning::first_other_deque_slots;
  static constexpr JobDeque::Index many = tuning::first_normal_deque_slots;
  static constexpr JobDeque::Index ample = tuning::realtime_deque_slots;
  static_assert(tuning::jobs_per_freeze <= std::min({few, many, ample}) / 2, "see Deque::reserve");

  using Deques = std::array<JobDeque, all_priorities.size()>;
  static Deques deques(std::pmr::memory_resource& memory, JobDeque::Index others,
                       JobDeque::Index normal) {
    return {{{memory, others}, {memory, normal}, {memory, others}}};
  }

  [[nodiscard]] bool is_empty() const noexcept {
    return std::ranges::all_of(tasks_, &JobDeque::empty) &&
           std::ranges::all_of(forks_, &JobDeque::empty);
  }

  // Every scan calls it. The first load is only a hint.
  void deactivate_if_drained() noexcept {
    if (activity_.load(relaxed) == Activity::draining) [[unlikely]] {
      lock_and_deactivate();
    }
  }
  TAKT_SLOW_PATH void lock_and_deactivate() noexcept {
    if (!is_empty()) return;
    const std::lock_guard lock{activity_lock_};
    if (activity_.load(relaxed) == Activity::draining) deactivate_if_empty();
  }
  // Needs the lock, which keeps the owner from resuming and pushing meanwhile.
  void deactivate_if_empty() noexcept {
    if (!is_empty()) return;
    place_.deactivate();
    activity_.store(Activity::inactive, relaxed);
  }

  Deques tasks_;
  Deques forks_;

  // Seldom written.
  Context* owner_;
  bool may_rest_;
  Place place_;  // in the steal ring
  Atomic<int> cache_group_{no_group};
  Atomic<bool> is_owned_by_worker_{false};
  SpinLock activity_lock_;  // orders the changes of `activity_`
  Atomic<Activity> activity_{Activity::running};
  std::uint32_t number_ = 0;

  // Where the owner's next `StealRing::steal` and `StealRing::steal_in_turn` begin.
  alignas(cache_line) Place victim_;
  Place round_robin_;
  StatCounter steals_;
};

}  // namespace takt::detail
