#pragma once

// A named thread that has crashed or closed refuses work. Whoever finds any in its queues fails or
// cancels that work.

#include <cstddef>
#include <exception>
#include <string>

#include "named/named_state.hpp"
#include "thread/context.hpp"

namespace takt::detail {

/// Logs `text`, or else what `error` says. Queued and later tasks fail with `error`.
void crash(Context& context, NamedState& named, const std::exception_ptr& error,
           std::string text = {}) noexcept;
/// Undoes a crash.
void revive(Context& context, NamedState& named) noexcept;
/// Makes it refuse work for as long as its `NamedThread` lasts, and ends `NamedThread::run`.
/// Returns how many queued tasks this call ended, as do the functions below.
std::size_t close(Context& context, NamedState& named) noexcept;

/// Ends a node instead of running it, and releases it.
std::size_t refuse(Context& context, const NamedState& named, Node& node) noexcept;
/// Empties the queues, unless another thread has the consumer's lock. That thread then does it, as
/// it unlocks.
std::size_t discard_queued(Context& context, NamedState& named) noexcept;
/// The same, and also takes the nodes from under a consumer that is stuck in a task.
std::size_t purge(Context& context, NamedState& named) noexcept;

}  // namespace takt::detail
