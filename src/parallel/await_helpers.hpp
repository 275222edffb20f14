#pragma once

#include <concepts>

#include "runtime/context.hpp"
#include "runtime/lending.hpp"
#include "runtime/probe.hpp"
#include "runtime/spin.hpp"
#include "runtime/stall.hpp"

namespace takt::detail {

/// How the caller of a loop or a join waits for the threads that have taken its `piece`. It serves
/// no queue, and runs only what `help` does. The thread that makes `done` true unparks it.
void await_helpers(Context& context, Piece& piece, std::predicate auto done,
                   std::predicate auto help) noexcept {
  if (done()) return;
  const Probe probe{context, Mark::wait_began, &piece};
  for (Spin spin{context.runtime, Spin::For::helpers}; !done();) {
    if (help()) {
      spin.reset();
    } else if (!spin.pause()) {
      const Lending lending{Blocked::in_takt};
      for (Stall stall{context, piece}; !done();) stall.sleep();
    }
  }
}

}  // namespace takt::detail
