#pragma once

#include "takt/detail/push_macros.hpp"

#include "takt/detail/export.hpp"
#include "takt/options.hpp"
#include "takt/task.hpp"

namespace takt {

class Scheduler;

/// A task that ends once `time` has passed. It occupies no worker, and can be cancelled.
///
/// One thread, started on first use, sleeps until the next timer is due. With 0 workers there is no
/// such thread, and waits and pumps end the timers that are due.
[[nodiscard]] TAKT_API Task<> delay(Scheduler& scheduler, Duration time);

}  // namespace takt

#include "takt/detail/pop_macros.hpp"
