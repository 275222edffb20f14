#pragma once

// Putting a thread to sleep, and waking the threads that wait for something.

#include "os/os.hpp"
#include "task/node.hpp"
#include "thread/context.hpp"

namespace takt::detail {

/// Parks the calling thread until it is woken, or until `deadline`. May return for no reason.
/// False if it was not woken.
bool sleep(Context& context, os::Deadline deadline = os::never) noexcept;
/// The same for the thread that drives shutdown, which tells nobody that it sleeps.
void park(Context& context, os::Deadline deadline = os::never) noexcept;

/// Wakes a named thread's server, even if that sleeps in a wait on another scheduler.
void wake_server(Context& server) noexcept;
/// Until it is called with null, `wake_server(server)` also unparks `other`.
void forward_wake_ups(Context& server, Parker* other) noexcept;

/// Wakes a thread that is in a wait, and gives it back the core that it may have lent.
void wake_waiter(Context& waiter) noexcept;

/// Sends each of a node's `Waiter` records to its thread's inbox: something about it has changed.
void notify_waiters(Node& node) noexcept;
/// The same, at the cost of one load if it has none. A lock or a fence must order it after the
/// change.
TAKT_FAST_PATH void notify_any_waiters(Node& node) noexcept {
  if (node.state().load().has_waiters()) [[unlikely]] {
    notify_waiters(node);
  }
}

}  // namespace takt::detail
