#pragma once

#include <concepts>

#include "core/probe.hpp"
#include "core/spin.hpp"
#include "pool/lending.hpp"
#include "thread/context.hpp"
#include "wait/blocked_wait.hpp"

namespace takt::detail {

/// How the caller of a loop or a join waits for the threads that have taken its `raw_job`. It
/// serves no queue, and runs only what `help` does. The thread that makes `done` true unparks it.
void await_helpers(Context& context, RawJob& raw_job, std::predicate auto done,
                   std::predicate auto help) noexcept {
  if (done()) return;
  const Probe probe{context, Mark::wait_began, &raw_job};
  for (Spin spin{context.runtime, Spin::For::helpers}; !done();) {
    if (help()) {
      spin.reset();
    } else if (!spin.pause()) {
      const Lending lending{Blocked::in_takt};
      for (BlockedWait blocked_wait{context, raw_job}; !done();) blocked_wait.sleep();
    }
  }
}

}  // namespace takt::detail
