#pragma once

// The consumer's side of named threads. A thread serves the named thread that it is attached to,
// and each one that falls back on that and has no thread of its own.

#include "takt/detail/function_ref.hpp"
#include "takt/named_thread.hpp"
#include "thread/context.hpp"

namespace takt::detail {

class NamedQueue;

/// Whether any queue that the thread serves, and is not inside, has work.
[[nodiscard]] bool has_queued_work(Context& context) noexcept;

/// One pass over those queues. It asks `enough` after each task. False if it ran nothing.
bool serve_queues(Context& context, FunctionRef<bool()> enough);

/// Runs `queue` in order, for as long as `needed` is in it and not `enough`. False if it ran
/// nothing, as when another thread serves that queue.
bool serve_queue_up_to(Context& context, NamedQueue& queue, Node& needed,
                       FunctionRef<bool()> enough);

/// The calling thread's context.
/// @throws Error if it does not serve `named`, which is why it cannot `action` it.
Context& checked_server(NamedState& named, const char* action);

/// Has the next post to any of them wake the thread.
void request_wake_ups(Context& context) noexcept;

/// `NamedThread::pump`, or with `only`, `LocalQueue::pump`.
PumpResult pump(NamedState& named, const NamedQueue* only, PumpOptions options);

/// `NamedThread::run`.
void run(NamedState& named);

/// A started thread's loop. It ends between two tasks, once `must_end` or `named` is closed.
void serve_until(Context& context, NamedState& named, FunctionRef<bool()> must_end);

}  // namespace takt::detail
