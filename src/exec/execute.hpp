#pragma once

// Running the jobs that come out of the pool.

#include <cstdint>

#include "task/node.hpp"
#include "thread/context.hpp"

namespace takt::detail {

/// Runs a job that was taken from a deque. False if it was a node that somebody else had claimed.
bool run_job(Context& context, Job& job, Handoff handoff = Handoff::forbidden) noexcept;

/// For a waiter: runs a node that is ready, wherever it lies. False if another thread came first.
bool claim_and_run(Context& context, Node& node);

/// What becomes of an exception from a node's body. `Cancelled` is always caught, as shutdown may
/// have caused it.
enum class Exceptions : std::uint8_t { caught, uncaught };

/// Runs and ends a node that the caller has claimed. Returns what `end_node` does.
Node* run_claimed(Context& context, Node& node, Handoff handoff = Handoff::forbidden,
                  Exceptions exceptions = Exceptions::caught);

/// What a worker would do, for a thread that stands in for one: runs the oldest task of the highest
/// priority. False if there is none.
bool run_any_task(Context& context) noexcept;
[[nodiscard]] bool has_any_task(Context& context) noexcept;

}  // namespace takt::detail
