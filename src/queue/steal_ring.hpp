#pragma once

#include <concepts>
#include <cstdint>
#include <optional>

#include "queue/run_queues.hpp"
#include "sync/active_set.hpp"
#include "sync/hint.hpp"

namespace takt::detail {

/// Every thread's run queues, in a ring, and the ways to find work in them. It hands jobs out, and
/// never runs one or wakes anybody.
class StealRing {
 public:
  /// Which of a thread's deques a search takes from.
  enum class Take : std::uint8_t { tasks, tasks_and_forks };

  /// Whose deques a search looks at.
  enum class Reach : std::uint8_t {
    nearby,     ///< A few threads', once each. It may miss work.
    all_tasks,  ///< Every thread's tasks, but no forks.
    all,
  };

  struct Stolen {
    Job* job = nullptr;
    JobDeque* tasks = nullptr;  // where it came from, unless it is a fork
    RunQueues* victim = nullptr;
  };

  /// With a `forced_publish_cost`, forks may be private: see `Deque::allow_private_pushes`.
  explicit StealRing(std::optional<JobDeque::Index> forced_publish_cost) noexcept
      : forced_publish_cost_(forced_publish_cost) {}

  /// One thread at a time. Run queues are never removed. Throws `std::bad_alloc`.
  void add(RunQueues& run_queues);

  /// Calls `visit` on all run queues that may hold work, from `first` on, until it gives true.
  /// Those of every thread that is not resting are among them.
  static bool any_from(RunQueues& first, std::predicate<RunQueues&> auto visit) {
    return any_from(first.place_, visit);
  }

  /// Calls `visit` on every deque of tasks.
  static void for_each_deque(RunQueues& first, std::invocable<JobDeque&> auto visit) {
    any_from(first, [&](RunQueues& run_queues) {
      for (const Priority priority : all_priorities) visit(run_queues.tasks(priority));
      return false;
    });
  }

  /// Call it after pushing high-priority work and a `full_fence`.
  void note_urgent() noexcept { urgent_.raise(); }
  [[nodiscard]] bool may_have_urgent() const noexcept { return urgent_.is_up(); }

  /// Exact after a `full_fence`.
  [[nodiscard]] static bool has_work(RunQueues& own, Priority priority,
                                     Take take = Take::tasks_and_forks) noexcept;

  /// High-priority work from anywhere. One load when there is none.
  Job* take_urgent(RunQueues& own) noexcept {
    return urgent_.is_up() ? search_urgent(own) : nullptr;
  }

  /// The oldest job of some thread, perhaps the caller's own. It goes back to the thread that last
  /// had one, and tries those in the same cache group before the others.
  static Stolen steal(RunQueues& own, Priority priority, Reach reach = Reach::all) noexcept;
  /// The oldest job of `victim`. The next `steal` begins there.
  static Stolen steal_from(RunQueues& own, RunQueues& victim, Priority priority) noexcept;

  /// Like `steal`, but round-robin: it moves on to the next thread each time, so that none is
  /// passed over.
  static Job* steal_in_turn(RunQueues& own, Priority priority,
                            Take take = Take::tasks_and_forks) noexcept;

 private:
  static bool any_from(RunQueues::Place first, std::predicate<RunQueues&> auto visit) {
    return first.any([&](RunQueues& run_queues) {
      run_queues.deactivate_if_drained();
      return visit(run_queues);
    });
  }

  static Stolen try_victims(RunQueues& own, Priority priority, Reach reach,
                            bool& is_contended) noexcept;
  Job* search_urgent(RunQueues& own) noexcept;

  Hint urgent_;
  std::optional<JobDeque::Index> forced_publish_cost_;
  ActiveSet<RunQueues> ring_;
  std::uint32_t added_ = 0;
};

}  // namespace takt::detail
