#include "core/sleep.hpp"

#include <concepts>
#include <utility>

#include "core/neighbours.hpp"
#include "core/runtime.hpp"
#include "os/realtime.hpp"
#include "sync/backoff.hpp"

namespace takt::detail {
namespace {

bool park_in_schedule(Context& context, os::Deadline deadline,
                      std::invocable auto on_asleep) noexcept {
  SeededSchedule& schedule = context.runtime.schedule();
  context.location.cpu.store(no_index, relaxed);
  const bool was_woken = context.parker.park(deadline, [&] {
    on_asleep();
    schedule.step_aside(context.participant);
  });
  context.location.await_move();  // pairs with `Migrator::unpark`
  note_location(context, os::Clock::now());
  if (context.participant == nullptr) return was_woken;
  schedule.await(context.participant);
  // Whether this park has used up a second `unpark` would depend on how soon the thread woke.
  return context.parker.park(os::Deadline{}, [] {}) || was_woken;
}

// A worker that has ended a job hands its CPU to a waiter whose own CPU is in use. The worker then
// sleeps, or moves to another. Any other thread goes on running where it is.
WakeOn choose_cpu_for(Context& waiter) noexcept {
  Runtime& runtime = waiter.runtime;
  if (!waiter.parker.park_count() || !runtime.migrator().is_on()) return WakeOn::any_cpu;
  const IdleState::State idle = runtime.workers().idle();
  if (idle.awake() > runtime.usable_cpus()) return WakeOn::any_cpu;
  const bool is_replaced = waiter.is_worker() ? idle.awake() >= idle.target() : idle.has_surplus();
  if (!is_replaced && !waiter.location.has_given_cpu.load(relaxed)) return WakeOn::another_cpu;
  Context* const self = runtime.contexts().find();
  if (self == nullptr || !self->is_worker() || self->activation != nullptr)
    return WakeOn::another_cpu;
  self->location.must_leave.store(true, relaxed);
  self->location.doing.store(Location::Doing::nothing, relaxed);
  return WakeOn::this_cpu;
}

// It takes a mutex, so a real-time thread leaves it to the sleeper, which does it as it wakes.
void end_loan_of(Context& sleeper) noexcept {
  if (!os::is_realtime_thread()) sleeper.runtime.workers().end_loan(sleeper);
}

}  // namespace

void park(Context& context, os::Deadline deadline) noexcept {
  park_in_schedule(context, deadline, [] {});
}

bool sleep(Context& context, os::Deadline deadline) noexcept {
  Runtime& runtime = context.runtime;
  if (runtime.is_stopping() && runtime.hooks().resolve_quiescence(context)) return true;
  context.heap.rest();
  context.run_queues.rest();
  bool slept = false;
  const bool was_woken = park_in_schedule(context, deadline, [&] {
    slept = true;
    runtime.shutdown().note_idle(context);
  });
  context.run_queues.resume();
  if (context.location.is_counted_waking.exchange(false, relaxed))
    runtime.count_named_thread_waking(-1);
  if (slept) context.trace.counters.wake_ups.add();
  return was_woken;
}

void wake_server(Context& server) noexcept {
  if (WaitingState& waiting = server.waiting; waiting.forward.load(seq_cst) != nullptr) {
    waiting.forwarding.fetch_add(1, seq_cst);
    if (Parker* const other = waiting.forward.load(seq_cst)) other->unpark();
    waiting.forwarding.fetch_sub(1, seq_cst);
  }
  Runtime& runtime = server.runtime;
  // If the thread wakes by itself just now, it stays counted until it next sleeps.
  if (server.parker.park_count() && !server.location.is_counted_waking.exchange(true, relaxed))
    runtime.count_named_thread_waking(1);
  end_loan_of(server);
  server.parker.unpark();
}

// The other scheduler may end once the wait has, so the server outwaits those who use its parker.
void forward_wake_ups(Context& server, Parker* other) noexcept {
  if (server.waiting.forward.exchange(other, seq_cst) == nullptr) return;
  for (Backoff backoff; server.waiting.forwarding.load(seq_cst) != 0;) backoff.pause();
}

// The loan ends first, so that the thread which has the core is leaving it as the waiter wakes.
void wake_waiter(Context& waiter) noexcept {
  end_loan_of(waiter);
  waiter.runtime.migrator().unpark(waiter, choose_cpu_for(waiter));
}

TAKT_SLOW_PATH void notify_waiters(Node& node) noexcept {
  for (Waiter* rest = node.take_waiters(); rest != nullptr;) {
    Waiter& waiter = *std::exchange(rest, rest->next);
    Context& thread = *waiter.context;
    node.retain();
    static_cast<void>(thread.waiting.inbox.push(&waiter));  // an inbox is never closed
    wake_waiter(thread);
  }
}

}  // namespace takt::detail
