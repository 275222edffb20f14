#pragma once

// Taking the jobs of one group, which lie in the deques among unrelated ones.

#include "dependency/group.hpp"
#include "thread/context.hpp"

namespace takt::detail {

/// The newest job in one of the thread's own deques, if that is one of `group`'s.
Job* pop_job_of(Context& context, Group& group) noexcept;

/// For a waiter: one of the group's queued jobs, or null if there is none. It moves some more to
/// the thread's own deque, where the next call finds them at once. Throws what the memory resource
/// throws.
Job* take_job_of(Context& context, Group& group);

/// For a worker that has stolen `job` from `victim`. If that is a job of a group that is awaited,
/// this moves more of them to the worker's own deque, for less than a steal each. False if it moved
/// none.
bool steal_more_like(Context& context, const Job& job, JobDeque& victim) noexcept;

}  // namespace takt::detail
