#include "core/sleep.hpp"

#include <concepts>
#include <mutex>
#include <utility>

#include "core/runtime.hpp"

namespace takt::detail {
namespace {

void park_in_schedule(Context& context, os::Deadline deadline,
                      std::invocable auto on_asleep) noexcept {
  SeededSchedule& schedule = context.runtime.schedule();
  context.parker.park(deadline, [&] {
    on_asleep();
    schedule.step_aside(context.participant);
  });
  if (context.participant == nullptr) return;
  schedule.await(context.participant);
  // Whether this park has used up a second `unpark` would depend on how soon the thread woke.
  context.parker.park(os::Deadline{}, [] {});
}

}  // namespace

void park(Context& context, os::Deadline deadline) noexcept {
  park_in_schedule(context, deadline, [] {});
}

void sleep(Context& context, os::Deadline deadline) noexcept {
  Runtime& runtime = context.runtime;
  if (runtime.is_stopping() && runtime.hooks().resolve_quiescence(context)) return;
  context.heap.rest();
  context.run_queues.rest();
  bool slept = false;
  park_in_schedule(context, deadline, [&] {
    slept = true;
    runtime.shutdown().note_idle(context);
  });
  context.run_queues.resume();
  if (slept) context.trace.counters.wake_ups.add();
}

void wake_server(Context& server) noexcept {
  {
    const std::lock_guard lock{server.waiting.forward_lock};
    if (server.waiting.forward != nullptr) server.waiting.forward->unpark();
  }
  wake_waiter(server);
}

void forward_wake_ups(Context& server, Parker* other) noexcept {
  const std::lock_guard lock{server.waiting.forward_lock};
  server.waiting.forward = other;
}

// The loan ends first, so that the thread which has the core is leaving it as the waiter wakes.
void wake_waiter(Context& waiter) noexcept {
  waiter.runtime.workers().end_loan(waiter);
  waiter.parker.unpark();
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
