#pragma once

#include <concepts>
#include <cstdint>
#include <memory>
#include <mutex>

#include "base/atomic.hpp"
#include "queue/steal_ring.hpp"
#include "sync/active_set.hpp"
#include "thread/context.hpp"
#include "thread/hooks.hpp"

namespace takt::detail {

class EntryScope;
struct HeldContext;

/// takt's only thread-local. It is trivial, so it can be read at any point in a thread's life.
struct ThisThread {
  std::uint64_t scheduler_id;  // the scheduler that it used last,
  Context* context;            // and its context there
  Context* present;            // that of its innermost `EntryScope`
  const EntryScope* entry;     // that scope
  Context* home;               // where it is a worker or a named thread; see `ContextTable::home`
  HeldContext* held_contexts;  // the contexts to give back as it ends
  std::uint64_t os_id;
  bool takes_turns;  // it is or was a participant of some seeded schedule
  bool is_exiting;   // it has called `exit` from inside a task, which will never return
};

// NOLINTNEXTLINE(*-avoid-non-const-global-variables)
inline constinit thread_local ThisThread this_thread{};

/// The hook for `os::before_exit`.
inline void note_exit() noexcept { this_thread.is_exiting = this_thread.entry != nullptr; }

/// A context that is set aside for a thread which may neither allocate nor lock in its first call.
class SpareContext {
 public:
  SpareContext() = default;
  ~SpareContext();
  SpareContext(const SpareContext&) = delete;
  SpareContext& operator=(const SpareContext&) = delete;

 private:
  friend class ContextTable;
  Atomic<HeldContext*> held_{nullptr};
};

/// A scheduler's contexts, and which thread has which.
class ContextTable {
 public:
  ContextTable(Runtime& runtime, Arena& arena, StealRing& steal_ring, Hooks& hooks);
  ~ContextTable();
  ContextTable(const ContextTable&) = delete;
  ContextTable& operator=(const ContextTable&) = delete;

  /// The calling thread's context, which it gets on its first call.
  /// @throws Error in the child of a fork.
  Context& mine() {
    if (this_thread.scheduler_id == id_) [[likely]] {
      return *this_thread.context;
    }
    return find_or_lease();
  }
  /// The same, but null if the context is not cached in `this_thread`, or if probes are on. The
  /// caller then takes its slow path. One comparison tests both.
  [[nodiscard]] Context* mine_if_unprobed() const noexcept {
    return this_thread.scheduler_id == unprobed_id_.load(relaxed) ? this_thread.context : nullptr;
  }
  /// Relaxed: a thread may learn of it a little late.
  void set_probed(bool probed) noexcept { unprobed_id_.store(probed ? no_id : id_, relaxed); }

  /// Like `mine`. If the thread has no context, this prefers the free one that `identity` last had,
  /// so that its statistics carry on.
  Context& find_or_lease(const ThreadInfo* identity = nullptr);

  /// Fills `spare`, unless it is full.
  void set_aside(SpareContext& spare);
  /// Like `mine`, but a thread that has no context takes the one in `spare`, if any.
  Context& mine_or(SpareContext& spare);

  /// The calling thread's context, if it has one.
  [[nodiscard]] Context* find() const noexcept;

  [[nodiscard]] Heap* heap_if_any() const noexcept {
    Context* const context = find();
    return context != nullptr ? &context->heap : nullptr;
  }

  /// The context in which the calling thread is a worker or a named thread, of whichever scheduler.
  [[nodiscard]] static Context* home() noexcept;

  /// A new context for a worker, whose thread then calls `bind`, and `retire` as it ends.
  Context& reserve();
  void bind(Context& context) const noexcept;
  static void retire(Context& context) noexcept;
  /// Makes the calling thread, whose context this is, a participant of the seeded schedule.
  static void seat(Context& context, Participant* participant) noexcept;

  /// Calls `visit` on each context until it gives true.
  bool any(std::predicate<Context&> auto visit) const {
    for (Context* at = newest_.load(seq_cst); at != nullptr; at = at->older) {
      if (visit(*at)) return true;
    }
    return false;
  }

  /// The same for those that a thread has now, at a cost that does not depend on the others.
  bool any_with_thread(std::predicate<Context&> auto visit) const {
    return with_thread_.any(visit);
  }

  /// The head of a list of all contexts, which goes on through `Context::older`.
  [[nodiscard]] Context* newest() const noexcept { return newest_.load(seq_cst); }

  void for_each(std::invocable<Context&> auto visit) const {
    any([&](Context& context) {
      visit(context);
      return false;
    });
  }

  [[nodiscard]] bool in_forked_child() const noexcept { return os::process_id() != process_; }

  /// From now on, a thread that ends leaves the scheduler alone.
  void end_leases() noexcept;

  /// Shared with the threads that hold a context, since either side may end first.
  struct Lease {
    Hooks* hooks = nullptr;
    std::mutex mutex;
    Atomic<bool> valid{true};
  };

 private:
  // These need the mutex.
  Context& take_free_or_add(const ThreadInfo* identity);
  Context& add();

  void bind(Context& context, os::StackBounds stack) const noexcept;

  static constexpr std::uint64_t no_id = ~std::uint64_t{0};

  std::uint64_t id_;
  Atomic<std::uint64_t> unprobed_id_{no_id};
  std::uint64_t process_;
  unsigned forks_before_;
  Runtime* runtime_;
  Arena* arena_;
  StealRing* steal_ring_;
  std::shared_ptr<Lease> lease_;
  std::mutex mutex_;  // held to add a context or take a free one
  Atomic<Context*> newest_{nullptr};
  std::uint64_t count_ = 0;
  ActiveSet<Context> with_thread_;
};

}  // namespace takt::detail
