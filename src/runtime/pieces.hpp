#pragma once

// How a thread finds the pieces of one crew, which lie in the deques among unrelated jobs.

#include "runtime/context.hpp"
#include "takt/detail/function_ref.hpp"

namespace takt::detail {

/// A piece from the bottom of the thread's own deques, or null.
Job* take_own_piece(Context& context, Crew& crew) noexcept;

/// Searches all deques. Gives one piece, and moves some more to where `take_own_piece` finds them.
/// Gives null if there are none, or once `give_up()`.
Job* gather_pieces(Context& context, Crew& crew, FunctionRef<bool()> give_up);

/// For a worker that has stolen `job` from `victim`. If it is a piece of a crew that is awaited,
/// this moves more of them to the worker's own deque, for less than a steal each. False if it moved
/// none.
bool steal_more_like(Context& context, const Job& job, JobDeque& victim) noexcept;

}  // namespace takt::detail
