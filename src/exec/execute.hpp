#pragma once

// Putting jobs into the pool, and running what comes out.

#include <cstdint>

#include "core/runtime.hpp"
#include "dependency/complete.hpp"
#include "thread/context.hpp"

namespace takt::detail {

/// Pushes `job` on the thread's own deque, which has room, and sees that some thread will look.
TAKT_FAST_PATH void offer(Context& context, Job& job) noexcept {
  const Priority priority = job.priority();
  context.run_queues.tasks(priority).push(&job);
  context.runtime.announce(context, priority);
}

/// Runs a job that was taken from a deque. False if it was a node that somebody else had claimed.
bool run_job(Context& context, Job& job, Handoff handoff = Handoff::forbidden) noexcept;

/// A worker takes older work after this many jobs in a row of its own. Fewer is fairer to tasks
/// behind one that keeps posting itself, and more keeps caches warm.
inline constexpr unsigned longest_streak = 128;

/// Whether a worker that has run that many must make way now. It need not if it has just done so,
/// and no other thread had tasks queued then. Its count then begins again.
[[nodiscard]] bool must_make_way(Context& context) noexcept;

/// A waiter soon looks up from related work, for its goal and its own queues.
inline constexpr unsigned longest_streak_in_a_wait = 8;

/// What `may_keep_next` asks at the end of a streak.
[[nodiscard]] bool may_begin_another_streak(Context& context, Priority priority) noexcept;

/// Whether a thread that may hand off would be right to take a job of this priority next anyway.
[[nodiscard]] TAKT_FAST_PATH bool may_keep_next(Context& context, Priority priority) noexcept {
  if (context.wait != nullptr) {
    if (++context.streak % longest_streak_in_a_wait != 0) return true;
  } else {
    Runtime& runtime = context.runtime;
    if (priority == Priority::background || context.has_permit) return false;
    if (runtime.steal_ring().may_have_urgent() || runtime.workers().idle().has_surplus())
      return false;
    if (++context.streak < longest_streak) return true;
  }
  return may_begin_another_streak(context, priority);
}

/// What becomes of an exception from a node's body.
enum class Exceptions : std::uint8_t { caught, uncaught };

/// Runs and ends a node that the caller has claimed. Returns what `end_node` does.
Node* run_claimed(Context& context, Node& node, Handoff handoff = Handoff::forbidden,
                  Exceptions exceptions = Exceptions::caught);

/// What a worker would do, for a thread that stands in for one: runs the oldest task of the highest
/// priority. False if there is none.
bool run_any_task(Context& context) noexcept;
[[nodiscard]] bool has_any_task(Context& context) noexcept;

/// Counts a node that was claimed while still in a deque. With no worker to come across such
/// entries they would pile up, so every so often this sweeps them out.
void note_stale_entry(Context& context) noexcept;

}  // namespace takt::detail
