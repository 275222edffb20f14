#pragma once

// How a thread finds the pieces of one group, which lie in the deques among unrelated jobs.

#include "takt/detail/function_ref.hpp"
#include "thread/context.hpp"

namespace takt::detail {

/// A piece from the bottom of the thread's own deques, or null.
Job* take_own_raw_job(Context& context, Group& group) noexcept;

/// Searches all deques. Gives one piece, and moves some more to where `take_own_raw_job` finds
/// them. Gives null if there are none, or once `give_up()`.
Job* gather_raw_jobs(Context& context, Group& group, FunctionRef<bool()> give_up);

/// For a worker that has stolen `job` from `victim`. If it is a piece of a group that is awaited,
/// this moves more of them to the worker's own deque, for less than a steal each. False if it moved
/// none.
bool steal_more_like(Context& context, const Job& job, JobDeque& victim) noexcept;

}  // namespace takt::detail
