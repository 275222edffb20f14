#pragma once

// A waiter or `cancel` claims a ready task where it lies, which leaves a stale entry in some deque.

#include <cstddef>
#include "thread/context.hpp"

namespace takt::detail {

/// Counts a stale entry. With no worker to come across them they would pile up, so every so often
/// this sweeps them out.
void note_stale_entry(Context& context) noexcept;

/// How many jobs in a deque are not stale. Any thread.
[[nodiscard]] std::size_t count_live_jobs(JobDeque& deque) noexcept;

/// Drops the stale entries at the top of each deque, which may be too few to set off a sweep.
void drop_oldest_stale_entries(Context& context) noexcept;

/// Whether high or normal work is queued, once the stale entries that come first are dropped.
[[nodiscard]] bool has_live_frame_work(Context& context) noexcept;

}  // namespace takt::detail
