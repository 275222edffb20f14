#pragma once

#include "takt/detail/push_macros.hpp"

#include <cstddef>
#include <optional>

#include "takt/options.hpp"

namespace takt {

/// A run of a loop's items, handed to one thread.
struct Chunk {
  /// The first item.
  std::size_t begin = 0;
  /// One past the last item.
  std::size_t end = 0;
  /// An index for scratch data that belongs to this one loop call. Slots are dense, are below
  /// `LoopOptions::max_slots`, and no two running chunks of a loop share one.
  std::size_t slot = 0;
};

/// What a loop may be told.
struct LoopOptions {
  /// Shown in errors and reports. Must last until the loop has ended, or its graph is destroyed.
  const char* name = nullptr;
  /// How urgently workers join in. By default that of the calling task, or else `normal`.
  std::optional<Priority> priority{};
  /// The smallest chunk, but for a remainder. With 0, takt chooses. With 1, it also expects that
  /// any one item may be slow, however quick the loop has been.
  std::size_t grain = 0;
  /// How many threads may take part; 1 means serial. 0 means `Scheduler::max_slots()`.
  std::size_t max_slots = 0;
};

}  // namespace takt

#include "takt/detail/pop_macros.hpp"
