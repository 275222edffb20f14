#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <memory_resource>
#include <vector>

#include "os/os.hpp"
#include "pool/lanes.hpp"
#include "runtime/errand.hpp"
#include "runtime/interests.hpp"
#include "runtime/loop_costs.hpp"
#include "runtime/meter.hpp"
#include "runtime/pacer.hpp"
#include "runtime/record.hpp"
#include "sync/atomic.hpp"
#include "sync/closable_list.hpp"
#include "sync/parker.hpp"
#include "sync/spin_lock.hpp"
#include "sync/tape.hpp"
#include "takt/thread_info.hpp"
#include "task/arena.hpp"
#include "task/node.hpp"

namespace takt::detail {

class Activation;
class Host;
class Runtime;
class Related;
class Stall;
struct Player;

/// A node that a wait has yet to look at. It holds a reference.
struct Lead {
  Node* node;
  bool is_optional;
  bool is_watched;
};

/// Pieces of one crew that a thread has finished, and not yet subtracted from the crew's count.
struct Credit {
  Crew* crew = nullptr;
  std::size_t pieces = 0;
};

/// What one scheduler keeps for one thread. Every thread that calls into it gets one, and it passes
/// to another thread when that one ends. It lives as long as the scheduler.
class Context {
 public:
  static constexpr int none = -1;

  Context(Runtime& owner, Arena& arena)
      : runtime(owner), heap(arena.make_heap()), lanes(arena), trail(&arena) {}

  [[nodiscard]] bool is_worker() const noexcept { return worker != none; }
  [[nodiscard]] bool is_present() const noexcept { return pulse.load(seq_cst) % 2 != 0; }

  /// Parks until woken, or `deadline`. May return for no reason.
  void sleep(os::Deadline deadline = os::never) noexcept;

  /// The same for shutdown's driver, which tells nobody.
  void park() noexcept;

  /// Wakes the thread, even if it sleeps in a wait on another scheduler.
  void wake() noexcept;
  /// Until called with null, `wake` also unparks `other`.
  void forward_wakes_to(Parker* other) noexcept;

  // Relaxed: a thread may learn of a change a little late.
  [[nodiscard]] Interests interests() const noexcept {
    return {has_probes ? interests_.load(relaxed) : std::uint8_t{0}};
  }
  void set_interests(Interests interests) noexcept { interests_.store(interests.bits, relaxed); }
  [[nodiscard]] bool is_recording() const noexcept { return interests().has(Interest::recording); }

  /// Under a seed, another thread may run now. The caller holds no lock.
  TAKT_FAST_PATH void pass_turn() noexcept {
    if (has_probes && player != nullptr) [[unlikely]] {
      pass_turn_slowly();
    }
  }
  /// Comes before blocking for what another of the scheduler's threads is about to do.
  void pass_turns_until(std::predicate auto done) noexcept {
    while (player != nullptr && !done()) pass_turn();
  }

  Runtime& runtime;
  Heap& heap;
  Lanes lanes;

  // The thread's own.
  Activation* activation = nullptr;           // the innermost
  Priority fork_priority = Priority::normal;  // of the joins and loops that it calls now
  Priority waiter_priority =
      Priority::background;  // what it runs for a wait is at least this urgent
  Credit credit;
  int presence = 0;         // depth of `Presence` scopes
  int endings = 0;          // depth of coroutines that end because the last one did
  int worker = none;        // its place in the table of workers
  int lendings = 0;         // depth of `BlockingScope`s and parked waits
  bool has_permit = false;  // to run background work
  bool had_permit = false;  // before it lent its place
  unsigned streak = 0;      // jobs since it last made way for older work
  Ticks made_way_at = 0;
  FollowerPacer pacer;
  Host* serving = nullptr;  // whose queue the innermost queued task came from
  Related* wait = nullptr;  // of the innermost wait
  std::uint64_t waits_begun = 0;
  std::pmr::vector<Lead> trail;      // the leads of all its waits, innermost last
  std::size_t stale_entries = 0;     // nodes that it claimed out of turn since its last sweep
  std::size_t late_submissions = 0;  // since shutdown began
  Node* abandoned_events = nullptr;  // which it has yet to cancel
  int abandonings = 0;               // depth of `Events::Entry::abandon` calls
  std::uintptr_t stack_limit = 0;
  Player* player = nullptr;
  Meter meter;
  const void* last_ended = nullptr;  // the subject of its latest record, if that was an `ended`
  Ticks last_time = 0;               // of its latest record
  LoopCosts loop_costs;

  // Others seldom read these.
  Atomic<bool> is_searching{false};  // relaxed: only a hint
  Errand errand;

  // The thread changes these under the lock, and others read them under it.
  SpinLock inspection_lock;
  const Stall* stall = nullptr;
  std::shared_ptr<Tape<Record>> tape;

  // Read by other threads, and seldom written.
  alignas(cache_line) Atomic<std::uint64_t> thread_id{0};  // 0 while no thread has it
  Atomic<int> thread_index{none};
  Atomic<int> cpu{none};        // where a worker that is awake last searched; relaxed
  Atomic<Host*> host{nullptr};  // the named thread that it is attached to
  Atomic<const ThreadInfo*> identity{nullptr};  // the last role that its thread had
  Context* older = nullptr;                     // in the scheduler's list

  // For shutdown, which must tell when nobody can make progress.
  alignas(cache_line) Atomic<std::uint32_t> pulse{0};  // odd inside a `Presence`
  Atomic<bool> asleep_in_wait{false};
  Atomic<bool> must_give_up{false};

  // Written by other threads.
  alignas(cache_line) Parker parker;
  ClosableList<Watch> inbox;

 private:
  void park(os::Deadline deadline, std::invocable auto on_asleep) noexcept;
  void pass_turn_slowly() noexcept;

  SpinLock forward_lock_;
  Parker* forward_ = nullptr;

  alignas(cache_line) Atomic<std::uint8_t> interests_{0};
};

}  // namespace takt::detail
