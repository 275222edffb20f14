#include "thread/context_table.hpp"

#include <atomic>
#include <utility>

#include "base/errors.hpp"
#include "os/migration.hpp"
#include "os/realtime.hpp"

namespace takt::detail {

/// A context that a thread must give back as it ends.
struct HeldContext {
  std::shared_ptr<ContextTable::Lease> lease;
  Context* context;
  HeldContext* next;
};

namespace {

constexpr int stamp_bits = 44;  // each context counts in a range of its own

constexpr std::uint64_t unowned = 0;
constexpr std::uint64_t reserved = ~std::uint64_t{0};

// A scheduler's address would not do, as a thread may still have cached a dead one's, at the same
// address.
// The counter's own address keeps apart two copies of takt in one process.
std::uint64_t new_scheduler_id() noexcept {
  static Atomic<std::uint64_t> made{0};
  return (std::uint64_t{reinterpret_cast<std::uintptr_t>(&made)} << 16) +
         made.fetch_add(1, seq_cst);
}

std::uint64_t own_thread_id() noexcept {
  if (this_thread.os_id == 0) this_thread.os_id = os::thread_id();
  return this_thread.os_id;
}

// Before the thread ends, as its id may then go to another. Pairs with `Migrator::pull`.
void stop_being_movable(Context& context) noexcept {
  context.location.cpu.store(no_index, seq_cst);
  context.location.await_move();
}

void leave_schedule(Participant* participant) noexcept {
  if (participant != nullptr) participant->schedule->leave(participant);
}

// The user's code can still run on the thread afterwards, as it leaves another scheduler. If that
// calls this one, the thread must lease a context anew.
void vacate(Context& context) noexcept {
  if (this_thread.context == &context) this_thread.scheduler_id = 0;
  if (this_thread.home == &context) this_thread.home = nullptr;
  context.heap.rest();
  context.run_queues.abandon();
  context.place.deactivate();
}

void give_back(Context& context, Hooks& hooks) noexcept {
  hooks.thread_ending(context);
  stop_being_movable(context);
  vacate(context);
  Participant* const participant = std::exchange(context.participant, nullptr);
  context.identity.os_id.store(unowned, seq_cst);
  leave_schedule(participant);
}

void on_thread_exit() noexcept {
  while (this_thread.held_contexts != nullptr) {
    const std::unique_ptr<HeldContext> held{
        std::exchange(this_thread.held_contexts, this_thread.held_contexts->next)};
    const std::lock_guard lock{held->lease->mutex};
    if (held->lease->valid.load(seq_cst)) give_back(*held->context, *held->lease->hooks);
  }
  this_thread = {};
}

// How many forks lie between the first process and this one. It saves asking for the process's id.
constinit std::atomic<unsigned> forks_so_far{0};

// The child has none of the parent's other threads, so it must not use any scheduler of theirs.
void on_fork() noexcept {
  this_thread = {};
  os::realtime_roles = 0;
  ++forks_so_far;
  os::forget_moves();
}

void hold_until_exit(HeldContext& held) noexcept {
  os::at_thread_exit(&on_thread_exit);
  held.next = std::exchange(this_thread.held_contexts, &held);
}

// It frees nothing, so that a callback may call it.
void forget_dead_home() noexcept {
  for (HeldContext* held = this_thread.held_contexts; held != nullptr; held = held->next) {
    if (held->lease->valid.load(seq_cst)) continue;
    if (this_thread.home == std::exchange(held->context, nullptr)) this_thread.home = nullptr;
  }
}

void forget_dead_schedulers() noexcept {
  for (HeldContext** link = &this_thread.held_contexts; *link != nullptr;) {
    if ((*link)->lease->valid.load(seq_cst)) {
      link = &(*link)->next;
      continue;
    }
    if (this_thread.home == (*link)->context) this_thread.home = nullptr;
    delete std::exchange(*link, (*link)->next);
  }
}

}  // namespace

SpareContext::~SpareContext() { delete held_.load(seq_cst); }

ContextTable::ContextTable(Runtime& runtime, Arena& arena, StealRing& steal_ring, Hooks& hooks)
    : id_(new_scheduler_id()),
      process_(os::process_id()),
      forks_before_(forks_so_far),
      runtime_(&runtime),
      arena_(&arena),
      steal_ring_(&steal_ring),
      lease_(std::make_shared<Lease>()) {
  lease_->hooks = &hooks;
  os::in_forked_child(&on_fork);
}

ContextTable::~ContextTable() {
  end_leases();
  forget_dead_schedulers();
  for (Context* at = newest_.load(seq_cst); at != nullptr;) delete std::exchange(at, at->older);
}

void ContextTable::end_leases() noexcept {
  const std::lock_guard lock{lease_->mutex};
  lease_->valid.store(false, seq_cst);
}

// It searches by the OS's thread id, so that modules with their own copy of takt, and so of its
// thread-local, find the same context.
Context* ContextTable::find() const noexcept {
  if (this_thread.scheduler_id == id_) return this_thread.context;
  const std::uint64_t me = own_thread_id();
  Context* found = nullptr;
  any_with_thread([&](Context& context) {
    if (context.identity.os_id.load(seq_cst) == me) found = &context;
    return found != nullptr;
  });
  return found;
}

Context* ContextTable::home() noexcept {
  if (this_thread.home != nullptr) forget_dead_home();
  Context* const home = this_thread.home;
  return home != nullptr && home->identity.index.load(seq_cst) != no_index ? home : nullptr;
}

TAKT_SLOW_PATH Context& ContextTable::find_or_lease(const ThreadInfo* identity) {
  if (Context* const context = find()) {
    this_thread.scheduler_id = id_;
    this_thread.context = context;
    return *context;
  }
  if (in_forked_child()) {
    raise("this scheduler's threads did not survive fork(); make a new one in the child");
  }
  forget_dead_schedulers();
  auto held = std::make_unique<HeldContext>(HeldContext{lease_, nullptr, nullptr});
  const std::lock_guard lock{mutex_};
  held->context = &take_free_or_add(identity);
  bind(*held->context);
  hold_until_exit(*held.release());
  return *this_thread.context;
}

Context& ContextTable::take_free_or_add(const ThreadInfo* identity) {
  Context* found = nullptr;
  any([&](Context& context) {
    if (context.identity.os_id.load(seq_cst) != unowned) return false;
    found = &context;
    return context.identity.info.load(seq_cst) == identity;
  });
  return found != nullptr ? *found : add();
}

void ContextTable::set_aside(SpareContext& spare) {
  const std::lock_guard lock{mutex_};
  if (spare.held_.load(seq_cst) != nullptr) return;
  auto held = std::make_unique<HeldContext>(HeldContext{lease_, nullptr, nullptr});
  held->context = &take_free_or_add(nullptr);
  held->context->identity.os_id.store(reserved, seq_cst);
  spare.held_.store(held.release(), seq_cst);
}

// Asking the OS for the stack's bounds would allocate, so the thread counts nested tasks instead.
Context& ContextTable::mine_or(SpareContext& spare) {
  if (find() != nullptr || forks_so_far != forks_before_) return mine();
  HeldContext* const held = spare.held_.exchange(nullptr, seq_cst);
  if (held == nullptr) return mine();
  bind(*held->context, {});
  hold_until_exit(*held);
  return *held->context;
}

Context& ContextTable::reserve() {
  const std::lock_guard lock{mutex_};
  return add();
}

void ContextTable::bind(Context& context) const noexcept { bind(context, os::stack_bounds()); }

void ContextTable::bind(Context& context, os::StackBounds stack) const noexcept {
  context.identity.os_id.store(own_thread_id(), seq_cst);
  context.waiting.stack = stack;
  context.place.activate();
  context.run_queues.adopt();
  // Pairs with `Runtime::wake_pool_runners`: its scan finds this thread, or this thread sees that
  // the last worker has gone.
  full_fence();
  context.shutdown.late_submissions = 0;
  context.identity.info.store(nullptr, seq_cst);
  this_thread.scheduler_id = id_;
  this_thread.context = &context;
}

void ContextTable::retire(Context& context) noexcept {
  stop_being_movable(context);
  context.identity.os_id.store(reserved, seq_cst);
  this_thread.scheduler_id = 0;
  this_thread.home = nullptr;
  vacate(context);
  leave_schedule(std::exchange(context.participant, nullptr));
}

void ContextTable::seat(Context& context, Participant* participant) noexcept {
  if (participant == nullptr) return;
  participant->schedule->set_parker(*participant, context.parker);
  context.participant = participant;
  this_thread.takes_turns = true;
}

Context& ContextTable::add() {
  auto context = std::make_unique<Context>(*runtime_, *arena_);
  context->identity.os_id.store(reserved, seq_cst);
  context->older = newest_.load(seq_cst);
  context->identity.number = static_cast<std::uint32_t>(count_);
  context->scheduling.last_stamp = ++count_ << stamp_bits;
  context->place = with_thread_.add(*context);  // no scan follows it there until it is bound
  steal_ring_->add(context->run_queues);
  newest_.store(context.get(), seq_cst);
  lease_->hooks->context_added(*context);
  return *context.release();
}

}  // namespace takt::detail
