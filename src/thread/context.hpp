#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <memory_resource>
#include <vector>

#include "base/atomic.hpp"
#include "memory/arena.hpp"
#include "os/os.hpp"
#include "pool/steal_backoff.hpp"
#include "queue/run_queues.hpp"
#include "sync/closable_list.hpp"
#include "sync/parker.hpp"
#include "sync/spin_lock.hpp"
#include "sync/trace_ring.hpp"
#include "takt/thread_info.hpp"
#include "task/node.hpp"
#include "thread/loop_costs.hpp"
#include "trace/counters.hpp"
#include "trace/current_command.hpp"
#include "trace/flags.hpp"
#include "trace/record.hpp"

namespace takt::detail {

class Activation;
class NamedState;
class Runtime;
class Search;
class BlockedWait;
struct Participant;

/// A node that a wait has yet to look at. It holds a reference.
struct Lead {
  Node* node;
  bool is_optional;
  bool has_waiters;
};

/// Pieces of one group that a thread has finished, and not yet subtracted from the group's count.
struct DeferredDecrements {
  Group* group = nullptr;
  std::size_t raw_jobs = 0;
};

/// What one scheduler keeps for one thread. Every thread that calls into it gets one, and it passes
/// to another thread when that one ends. It lives as long as the scheduler.
class Context {
 public:
  static constexpr int none = -1;

  Context(Runtime& owner, Arena& arena)
      : runtime(owner), heap(arena.make_heap()), run_queues(arena), trail(&arena) {}

  [[nodiscard]] bool is_worker() const noexcept { return worker != none; }
  [[nodiscard]] bool is_present() const noexcept { return entry_count.load(seq_cst) % 2 != 0; }

  /// Parks until woken, or `deadline`. May return for no reason.
  void sleep(os::Deadline deadline = os::never) noexcept;

  /// The same for shutdown's driver, which tells nobody.
  void park() noexcept;

  /// Wakes the thread, even if it sleeps in a wait on another scheduler.
  void wake() noexcept;
  /// Until called with null, `wake` also unparks `other`.
  void forward_wakes_to(Parker* other) noexcept;

  // Relaxed: a thread may learn of a change a little late.
  [[nodiscard]] TraceFlags trace_flags() const noexcept {
    return {has_probes ? trace_flags_.load(relaxed) : std::uint8_t{0}};
  }
  void set_trace_flags(TraceFlags trace_flags) noexcept {
    trace_flags_.store(trace_flags.bits, relaxed);
  }
  [[nodiscard]] bool is_recording() const noexcept {
    return trace_flags().has(TraceFlag::recording);
  }

  /// Under a seed, another thread may run now. The caller holds no lock.
  TAKT_FAST_PATH void yield_point() noexcept {
    if (has_probes && participant != nullptr) [[unlikely]] {
      yield_to_schedule();
    }
  }
  /// Comes before blocking for what another of the scheduler's threads is about to do.
  void yield_until(std::predicate auto done) noexcept {
    while (participant != nullptr && !done()) yield_point();
  }

  Runtime& runtime;
  Heap& heap;
  RunQueues run_queues;

  // The thread's own.
  Activation* activation = nullptr;           // the innermost
  Priority fork_priority = Priority::normal;  // of the joins and loops that it calls now
  Priority waiter_priority =
      Priority::background;  // what it runs for a wait is at least this urgent
  DeferredDecrements deferred;
  int entry = 0;            // depth of `EntryScope` scopes
  int endings = 0;          // depth of coroutines that end because the last one did
  int worker = none;        // its place in the table of workers
  int lendings = 0;         // depth of `BlockingScope`s and parked waits
  bool has_permit = false;  // to run background work
  bool had_permit = false;  // before it lent its place
  unsigned streak = 0;      // jobs since it last made way for older work
  Ticks made_way_at = 0;
  FollowerPacer pacer;
  NamedState* serving = nullptr;  // whose queue the innermost queued task came from
  Search* wait = nullptr;         // of the innermost wait
  std::uint64_t waits_begun = 0;
  std::pmr::vector<Lead> trail;      // the leads of all its waits, innermost last
  std::size_t stale_entries = 0;     // nodes that it claimed out of turn since its last sweep
  std::size_t late_submissions = 0;  // since shutdown began
  Node* abandoned_events = nullptr;  // which it has yet to cancel
  int abandonings = 0;               // depth of `Events::Entry::abandon` calls
  std::uintptr_t stack_limit = 0;
  Participant* participant = nullptr;
  ThreadCounters counters;
  const void* last_ended = nullptr;  // the subject of its latest record, if that was an `ended`
  Ticks last_time = 0;               // of its latest record
  LoopCosts loop_costs;

  // Others seldom read these.
  Atomic<bool> is_searching{false};  // relaxed: only a hint
  CurrentCommand current_command;

  // The thread changes these under the lock, and others read them under it.
  SpinLock inspection_lock;
  const BlockedWait* blocked_wait = nullptr;
  std::shared_ptr<TraceRing<Record>> ring;

  // Read by other threads, and seldom written.
  alignas(cache_line) Atomic<std::uint64_t> thread_id{0};  // 0 while no thread has it
  Atomic<int> thread_index{none};
  Atomic<int> cpu{none};               // where a worker that is awake last searched; relaxed
  Atomic<NamedState*> named{nullptr};  // the named thread that it is attached to
  Atomic<const ThreadInfo*> identity{nullptr};  // the last role that its thread had
  Context* older = nullptr;                     // in the scheduler's list

  // For shutdown, which must tell when nobody can make progress.
  alignas(cache_line) Atomic<std::uint32_t> entry_count{0};  // odd inside a `EntryScope`
  Atomic<bool> asleep_in_wait{false};
  Atomic<bool> must_give_up{false};

  // Written by other threads.
  alignas(cache_line) Parker parker;
  ClosableList<Waiter> inbox;

 private:
  void park(os::Deadline deadline, std::invocable auto on_asleep) noexcept;
  void yield_to_schedule() noexcept;

  SpinLock forward_lock_;
  Parker* forward_ = nullptr;

  alignas(cache_line) Atomic<std::uint8_t> trace_flags_{0};
};

}  // namespace takt::detail
