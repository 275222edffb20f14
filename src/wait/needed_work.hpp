#pragma once

// Running what a `Search` finds.

#include <cstdint>
#include <utility>

#include "dependency/handoff.hpp"
#include "named/pump.hpp"
#include "takt/detail/function_ref.hpp"
#include "thread/context.hpp"
#include "wait/search.hpp"

namespace takt::detail {

/// What a waiting thread may run just now.
struct WaitPowers {
  bool runs_pool_work = false;
  bool runs_own_queues = false;
  /// No worker can run anything, so the thread also takes the work that the goal may need.
  bool stands_in = false;
  /// It may go on with a group's next job without looking up.
  bool may_hand_off = false;
  /// It may freeze other threads' deques to take jobs from them. An ordinary thread leaves those of
  /// a real-time scheduler alone, as it could be preempted with a callback's jobs frozen.
  bool takes_from_others = false;

  friend bool operator==(const WaitPowers&, const WaitPowers&) = default;
};

/// How `run_needed_work` has ended.
enum class Progress : std::uint8_t {
  ran,
  none,
  lacks_stack,  ///< A needed task is in the thread's own queue, but `runs_own_queues` is false.
};

/// Runs a little of what the goal needs, unless `is_over()`. With `has_own_work`, the thread's own
/// queues are not empty, and it runs what is needed there first, as no other thread can.
Progress run_needed_work(Context& context, Search& search, WaitPowers powers, bool has_own_work,
                         FunctionRef<bool()> is_over);

/// While it lasts, the work that a thread runs for a wait forks as urgently as the waiter would.
class [[nodiscard]] InheritedPriority {
 public:
  explicit InheritedPriority(Context& context) noexcept
      : state_(context.scheduling),
        outer_(std::exchange(state_.waiter_priority, state_.fork_priority)) {}
  ~InheritedPriority() { state_.waiter_priority = outer_; }
  InheritedPriority(const InheritedPriority&) = delete;
  InheritedPriority& operator=(const InheritedPriority&) = delete;

 private:
  SchedulingState& state_;
  Priority outer_;
};

/// Whether a thread that has made another job of its group ready may keep that for itself.
[[nodiscard]] TAKT_FAST_PATH bool may_keep(Context& context, Handoff handoff,
                                           Priority priority) noexcept {
  if (handoff == Handoff::to_worker) return worker_may_keep(context, priority);
  return handoff == Handoff::to_waiter && !has_queued_work(context);
}

}  // namespace takt::detail
