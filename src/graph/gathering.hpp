#pragma once

#include <cstddef>

#include "graph/band.hpp"
#include "graph/loop_caller.hpp"

namespace takt::detail {

/// How the items of one or more loops may be divided.
struct LoopShape {
  std::size_t items = 0;
  std::size_t grain = 1;        // a multiple of each loop's own
  std::size_t slots = 1;        // how many threads may take part
  bool expects_spikes = false;  // any one item may be slow

  [[nodiscard]] std::size_t grains() const noexcept {
    return items == 0 ? 0 : (items - 1) / grain + 1;
  }
};

/// The loops of one pass.
struct Gathered {
  LoopSet loops = 0;
  LoopShape shape;
};

/// Chooses which of the `claimed` loops go with `ready`, which is one of them, and asks for their
/// counts. A loop that is left out runs in a later pass, or beside this one.
[[nodiscard]] Gathered gather(const LoopCaller& caller, LoopNode& ready, LoopSet claimed) noexcept;

}  // namespace takt::detail
