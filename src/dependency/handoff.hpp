#pragma once

#include "base/tuning.hpp"
#include "core/runtime.hpp"

namespace takt::detail {

/// Whether a worker that has made a job ready would be right to take it next anyway. The worker
/// then keeps the job, which saves a push and a pop.
[[nodiscard]] TAKT_FAST_PATH bool worker_may_keep(Context& context, Priority priority) noexcept {
  Runtime& runtime = context.runtime;
  WorkerState& worker = context.worker;
  if (priority == Priority::background || worker.has_permit ||
      context.location.must_leave.load(relaxed))
    return false;
  if (runtime.steal_ring().may_have_urgent() || runtime.workers().idle().has_surplus())
    return false;
  if (++worker.streak < tuning::longest_streak || priority == Priority::high) return true;
  if (StealRing::has_work(context.run_queues, Priority::normal)) return false;  // make way for it
  worker.streak = 0;
  return true;
}

}  // namespace takt::detail
