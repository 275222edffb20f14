#pragma once

#include <concepts>
#include <cstdint>
#include <optional>

#include "pool/lanes.hpp"
#include "sync/atomic.hpp"
#include "sync/hint.hpp"

namespace takt::detail {

/// Every thread's lanes, in a ring, and the ways to find work in them. It hands jobs out, and never
/// runs one or wakes anybody.
class Pool {
 public:
  /// Which of a thread's deques a search takes from.
  enum class Take : std::uint8_t { tasks, tasks_and_forks };

  struct Loot {
    Job* job = nullptr;
    JobDeque* tasks = nullptr;  // where it came from, unless it is a fork
  };

  /// With a `raid_cost`, forks may be hidden: see `Deque::allow_hiding`.
  explicit Pool(std::optional<JobDeque::Index> raid_cost) noexcept : raid_cost_(raid_cost) {}

  /// One thread at a time. Lanes are never removed.
  void add(Lanes& lanes) noexcept;

  /// Calls `visit` on all lanes that may hold work, from `first` on, until it gives true.
  static bool any_from(Lanes& first, std::predicate<Lanes&> auto visit) {
    Lanes* at = &first;
    do {
      if (!at->resting_.load(relaxed) && visit(*at)) return true;
      at = at->next_.load(acquire);  // pairs with `add`
    } while (at != &first);
    return false;
  }

  /// Calls `visit` on every deque of tasks.
  static void for_each_deque(Lanes& first, std::invocable<JobDeque&> auto visit) {
    any_from(first, [&](Lanes& lanes) {
      for (const Priority priority : all_priorities) visit(lanes.tasks(priority));
      return false;
    });
  }

  /// After pushing high-priority work, and a `full_fence`.
  void note_urgent() noexcept { urgent_.raise(); }
  [[nodiscard]] bool may_have_urgent() const noexcept { return urgent_.is_up(); }

  /// Exact after a `full_fence`.
  [[nodiscard]] static bool has_work(Lanes& own, Priority priority,
                                     Take take = Take::tasks_and_forks) noexcept;

  /// High-priority work from anywhere. One load when there is none.
  Job* take_urgent(Lanes& own) noexcept { return urgent_.is_up() ? search_urgent(own) : nullptr; }

  /// The oldest job of some thread, perhaps the caller's own. It goes back to the thread that last
  /// had one, and tries those under the same cache before the others.
  static Loot steal(Lanes& own, Priority priority) noexcept;

  /// Like `steal`, but it moves on to the next thread each time, so that none is passed over.
  static Job* steal_in_turn(Lanes& own, Priority priority,
                            Take take = Take::tasks_and_forks) noexcept;

 private:
  Job* search_urgent(Lanes& own) noexcept;

  Hint urgent_;
  std::optional<JobDeque::Index> raid_cost_;
  Lanes* newest_ = nullptr;
};

}  // namespace takt::detail
