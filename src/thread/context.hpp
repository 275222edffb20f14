#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

#include "base/atomic.hpp"
#include "base/cpu.hpp"
#include "base/linked_list.hpp"
#include "base/tuning.hpp"
#include "memory/arena.hpp"
#include "os/os.hpp"
#include "queue/run_queues.hpp"
#include "queue/steal_ring.hpp"
#include "sync/active_set.hpp"
#include "sync/closable_list.hpp"
#include "sync/parker.hpp"
#include "sync/search_token.hpp"
#include "sync/spin_lock.hpp"
#include "takt/thread_info.hpp"
#include "task/group_base.hpp"
#include "task/node.hpp"
#include "thread/loop_costs.hpp"
#include "thread/seeded_schedule.hpp"
#include "thread/spin_allowance.hpp"
#include "trace/thread_trace.hpp"

namespace takt::detail {

class Activation;
class BlockedWait;
class Disposal;
class NamedState;
class NestedCancellation;
class Runtime;
class Subscriptions;
struct PutOffBridge;

inline constexpr int no_index = -1;

/// Which thread has a context. Other threads read it, and it is seldom written.
struct alignas(cache_line) ThreadIdentity {
  Atomic<std::uint64_t> os_id{0};  // 0 while no thread has the context
  Atomic<int> index{no_index};     // what `Scheduler::thread_index` gives

  Atomic<NamedState*> named{nullptr};       // the named thread that it is attached to
  Atomic<const ThreadInfo*> info{nullptr};  // the last role that its thread had

  std::uint32_t number = 0;  // how many contexts the scheduler made before this one
};

/// Where a thread runs. Relaxed wherever a stale value only costs speed.
struct alignas(cache_line) Location {
  enum class Doing : std::uint8_t { nothing, frame_work, background_work };

  // The thread writes these.
  Atomic<int> cpu{
      no_index};  // where it last was; none while it sleeps in takt, and once it has ended
  Atomic<os::Deadline> seen_at{};     // when it last said so, roughly
  Atomic<bool> has_given_cpu{false};  // a waiter that has pulled another thread onto its CPU

  // Other threads write these.
  Atomic<bool> must_leave{false};   // a worker on the CPU of a waiter that has woken, or soon will
  Atomic<int> mover_cpu{no_index};  // where the thread is that may have narrowed its mask, if any
  Atomic<bool> is_counted_waking{false};  // see `Runtime::is_named_thread_waking`
  Atomic<std::uint64_t> pulled_at{0};     // its CPU clock, as it was last pulled

  // For a worker. It writes this often, and every idle thread reads the fields above.
  alignas(cache_line) Atomic<Doing> doing{Doing::nothing};

  // Only the thread uses these.
  os::Deadline moved_at{};      // when it last tried to leave a CPU that it shared
  bool may_meet_worker = true;  // one may have come onto its CPU since it last looked

  /// For the thread itself. It yields only to a mover that may need this CPU, since otherwise
  /// another program would get the CPU for a whole time slice.
  void await_move() const noexcept {
    if (mover_cpu.load(seq_cst) == no_index) return;
    const os::Deadline patience = os::Clock::now() + tuning::move_interval;
    for (int mover = mover_cpu.load(seq_cst); mover != no_index; mover = mover_cpu.load(seq_cst)) {
      mover != os::current_cpu() && os::Clock::now() < patience ? cpu_relax()
                                                                : os::yield_to_any_priority();
    }
  }
};

/// What a thread keeps while it runs and submits jobs. Only that thread uses it.
struct SchedulingState {
  /// Jobs of one group that the thread has finished, and not yet subtracted from the group's count.
  struct DeferredDecrements {
    GroupBase* group = nullptr;
    std::size_t jobs = 0;
  };
  /// The entry that the thread last made in a group's `JobIndex`.
  struct IndexedBlock {
    std::uint64_t stamp = ~std::uint64_t{0};
    const JobDeque* deque = nullptr;
    JobDeque::Index first = 0;
  };

  Priority fork_priority = Priority::normal;  // of the joins and loops that it calls now
  // What the thread runs for a wait is at least this urgent.
  Priority waiter_priority = Priority::background;
  DeferredDecrements deferred;
  IndexedBlock last_indexed;
  std::uint64_t last_stamp = 0;   // no two threads' stamps are ever equal
  NamedState* serving = nullptr;  // whose queue the innermost queued task came from
  std::size_t stale_entries = 0;  // nodes that it claimed out of order since its last sweep
  NestedCancellation* put_off_cancellations = nullptr;  // which it has yet to carry out
  int cancellation_depth = 0;                           // of `NestedCancellation::run` calls
  int coroutine_end_depth = 0;              // of coroutines that end because the last one did
  const Disposal* disposal = nullptr;       // the innermost
  int bridge_depth = 0;                     // of endings that cross to another scheduler
  PutOffBridge* put_off_bridges = nullptr;  // which it has yet to cross
  unsigned calls_since_trim_check = 0;
  std::span<const std::byte> newest_frame;  // of a coroutine
};

/// What a thread of the pool keeps. Only that thread uses it.
struct WorkerState {
  int index = no_index;                                // in the table of workers
  unsigned streak = 0;                                 // jobs since it last made way for older work
  int blocking_depth = 0;                              // of `BlockingScope`s and parked waits
  bool has_permit = false;                             // to run background work
  bool had_permit = false;                             // before it blocked
  SearchToken::Mark search = SearchToken::Mark::free;  // unless it holds the token

  [[nodiscard]] bool is_searcher() const noexcept { return search != SearchToken::Mark::free; }

  // In a real-time scheduler.
  SpinAllowance spin_allowance;
  bool has_realtime_level = false;  // the OS has granted it
  unsigned attachments_seen = 0;    // see `WorkerPriority`
};

/// A waiting thread's loan of its core to the pool. See `Workers::add_loan`.
struct CoreLoan : LinkedList<CoreLoan>::Link {
  Parker* lender = nullptr;
  Atomic<bool> is_out{false};
};

/// What a thread keeps for its waits.
struct WaitingState {
  // The thread's own.
  Subscriptions* innermost = nullptr;
  std::uint64_t waits_begun = 0;
  os::StackBounds stack;

  // Stands for the thread outside any task. The thread makes it once, when it is first needed.
  Atomic<ActivationNode*> top_level{nullptr};

  // The thread changes it under the lock, and other threads read it under that.
  SpinLock blocked_lock;
  const BlockedWait* blocked = nullptr;

  // Its parker in another scheduler, where it is asleep in a wait, and how many threads use that.
  Atomic<Parker*> forward{nullptr};
  Atomic<int> forwarding{0};

  // Written by other threads.
  alignas(cache_line) ClosableList<Waiter> inbox;
  CoreLoan loan;
};

/// What shutdown must know of a thread, to tell when nobody can make progress.
struct alignas(cache_line) ShutdownState {
  Atomic<std::uint32_t> entry_count{0};  // entries and exits, so it is odd inside an `EntryScope`
  Atomic<bool> asleep_in_wait{false};
  Atomic<bool> must_give_up{false};

  // The thread's own.
  int entry_depth = 0;
  std::size_t late_submissions = 0;  // since shutdown began
};

/// What one scheduler keeps for one thread. Every thread that calls into the scheduler gets one,
/// which passes to another thread when that one ends. It lives as long as the scheduler.
class Context {
 public:
  Context(Runtime& owner, Arena& arena)
      : runtime(owner), heap(arena.make_heap()), run_queues(arena, this, arena.stocks_heaps()) {}

  [[nodiscard]] bool is_worker() const noexcept { return worker.index != no_index; }
  /// Whether the thread is inside an `EntryScope`.
  [[nodiscard]] bool is_present() const noexcept {
    return shutdown.entry_count.load(seq_cst) % 2 != 0;
  }

  /// Must come before the thread runs anything but the same group's jobs, sleeps or leaves.
  void flush_decrements() noexcept {
    if (scheduling.deferred.jobs == 0) return;
    const auto [group, jobs] = std::exchange(scheduling.deferred, {});
    group->subtract(*this, jobs);
  }

  /// Calls `visit` on the context of each thread that is awake, and perhaps of others, until it
  /// gives true.
  bool any_awake(std::predicate<Context&> auto visit) {
    return StealRing::any_from(run_queues,
                               [&](RunQueues& queues) { return visit(*queues.owner()); });
  }

  /// Under a seed, another thread may run now. The caller holds no lock.
  TAKT_FAST_PATH void yield_point() const noexcept {
    if (has_probes && participant != nullptr) [[unlikely]] {
      participant->schedule->pass(participant);
    }
  }
  /// Comes before blocking for what another of the scheduler's threads is about to do.
  void yield_until(std::predicate auto done) const noexcept {
    while (participant != nullptr && !done()) yield_point();
  }

  Runtime& runtime;
  Heap& heap;
  RunQueues run_queues;

  Activation* activation = nullptr;    // the innermost
  Participant* participant = nullptr;  // in the seeded schedule
  SchedulingState scheduling;
  WorkerState worker;
  LoopCosts loop_costs;
  ThreadTrace trace;
  WaitingState waiting;
  ThreadIdentity identity;
  Location location;
  ShutdownState shutdown;
  alignas(cache_line) Parker parker;
  ActiveSet<Context>::Place place;  // among the contexts that have a thread
  Context* older = nullptr;         // in the scheduler's table
};

}  // namespace takt::detail
