#pragma once

#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <optional>
#include <span>

#include "base/atomic.hpp"
#include "base/ticks.hpp"
#include "graph/blueprint.hpp"
#include "sync/spin_lock.hpp"
#include "task/job.hpp"

namespace takt::detail {

/// Some of one band's loops, a bit for each. A lower bit is a loop that was added earlier.
using LoopSet = std::uint64_t;

class Band;

/// A node that is a loop.
struct LoopNode {
  const NodeSpec* spec = nullptr;
  CallItems call = nullptr;  // these two are the spec's, kept at hand
  std::byte* storage = nullptr;
  RawJob* job = nullptr;  // its vertex
  NodeIndex node = 0;
  Band* band = nullptr;
  LoopSet self = 0;
  LoopSet sources = 0;    // the loops from which an edge is carried to it
  LoopSet followers = 0;  // the loops to which carried edges lead from it, at any distance

  // For the present run. The thread that has claimed the loop writes them.
  std::optional<std::size_t> count{};  // once it has been asked for
  LoopNode* leader = nullptr;          // the first loop of its pass
  Ticks sampled = 0;                   // its time on some strips, which are the same for that pass
};

/// Loops that may share a pass, and how far each has got in the present run. See README.md.
///
///     blocked --unblock--> waiting --claim--> claimed --end--> ended
///                             ^                  |
///                             +-----put_back-----+
///
/// A waiting loop is *ready* once its sources have ended. The calls that return a set give the
/// loops that are ready and not yet queued, which the caller must queue.
class alignas(cache_line) Band {
 public:
  void set_loops(std::span<LoopNode> loops) noexcept { loops_ = loops; }

  [[nodiscard]] LoopNode& first_of(LoopSet set) const noexcept {
    return loops_[static_cast<std::size_t>(std::countr_zero(set))];
  }
  /// In the order in which they were added.
  void for_each(LoopSet set, std::invocable<LoopNode&> auto visit) const {
    for (; set != 0; set &= set - 1) visit(first_of(set));
  }

  /// Before a run.
  void reset() noexcept {
    waiting_ = queued_ = ended_ = 0;
    stopped_.store(0, relaxed);  // published with the run's first job
    for (LoopNode& loop : loops_) loop.count.reset();
  }

  /// The last barrier before `loop` has ended.
  [[nodiscard]] LoopSet unblock(const LoopNode& loop) noexcept { return put_back(loop.self); }

  /// For a thread that has taken `loop` from the queue. Claims every loop that could run with it,
  /// or none if another thread has claimed that one.
  [[nodiscard]] LoopSet claim(const LoopNode& loop) noexcept {
    const std::lock_guard lock{lock_};
    queued_ &= ~loop.self;
    if ((waiting_ & loop.self) == 0) return 0;
    LoopSet claimed = 0;
    for_each(waiting_, [&](const LoopNode& each) {
      if ((each.sources & ~(ended_ | claimed)) == 0) claimed |= each.self;
    });
    waiting_ &= ~claimed;
    return claimed;
  }

  [[nodiscard]] LoopSet put_back(LoopSet loops) noexcept {
    const std::lock_guard lock{lock_};
    waiting_ |= loops;
    return take_ready();
  }

  [[nodiscard]] LoopSet end(LoopSet loops) noexcept {
    const std::lock_guard lock{lock_};
    ended_ |= loops;
    return take_ready();
  }

  /// No more of the loop's items start in this run. Its followers stop in the same step, so a
  /// thread that skips the loop on a strip skips those too.
  void stop(const LoopNode& loop) noexcept {
    stopped_.fetch_or(loop.self | loop.followers, seq_cst);
  }
  [[nodiscard]] LoopSet stopped() const noexcept { return stopped_.load(seq_cst); }

 private:
  // Needs the lock.
  LoopSet take_ready() noexcept {
    LoopSet ready = 0;
    for_each(waiting_ & ~queued_, [&](const LoopNode& each) {
      if ((each.sources & ~ended_) == 0) ready |= each.self;
    });
    queued_ |= ready;
    return ready;
  }

  std::span<LoopNode> loops_;
  Atomic<LoopSet> stopped_{0};
  SpinLock lock_;  // guards the rest
  LoopSet waiting_ = 0;
  LoopSet queued_ = 0;
  LoopSet ended_ = 0;
};

}  // namespace takt::detail
