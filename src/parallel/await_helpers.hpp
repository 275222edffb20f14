#pragma once

#include <concepts>

#include "runtime/context.hpp"
#include "runtime/runtime.hpp"
#include "runtime/spin.hpp"

namespace takt::detail {

/// How the caller of a loop or a join waits for pieces that other threads are running. It serves no
/// queue, and runs only what `help` does. The thread that makes `done` true unparks it.
void await_helpers(Context& context, std::predicate auto done, std::predicate auto help) noexcept {
  for (Spin spin{context.runtime}; !done();) {
    if (help()) {
      spin.reset();
    } else if (!spin.pause()) {
      Context* const home = Contexts::home();
      if (home != nullptr) home->runtime.workers().lend(*home, Blocked::in_takt);
      while (!done()) context.sleep();
      if (home != nullptr) home->runtime.workers().reclaim(*home);
    }
  }
}

}  // namespace takt::detail
