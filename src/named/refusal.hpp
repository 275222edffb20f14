#pragma once

// A named thread that has crashed or closed refuses work. Whoever finds any in its queues fails or
// cancels that work.

#include <exception>
#include <string>

#include "named/named_state.hpp"
#include "thread/context.hpp"

namespace takt::detail {

void crash(Context& context, NamedState& named, const std::exception_ptr& error,
           std::string text = {}) noexcept;
/// Undoes a crash.
void revive(Context& context, NamedState& named) noexcept;
/// For good. It ends `NamedThread::run`.
void close(Context& context, NamedState& named) noexcept;

/// Ends a node instead of running it, and releases it.
void refuse(Context& context, const NamedState& named, Node& node) noexcept;
/// Empties the queues, unless another thread has the consumer's lock. That thread then does it, as
/// it unlocks.
void discard_queued(Context& context, NamedState& named) noexcept;
/// The same, and also takes the nodes from under a consumer that is stuck in a task.
void purge(Context& context, NamedState& named) noexcept;

}  // namespace takt::detail
