#pragma once

#include <algorithm>
#include <cstddef>

#include "parallel/stripes.hpp"
#include "runtime/runtime.hpp"
#include "takt/chunk.hpp"

namespace takt::detail {

/// Divides a loop of `count` items, which is not 0, among the workers that run now and one more.
inline Stripes::Plan plan_loop(Runtime& runtime, const LoopOptions& options,
                               std::size_t count) noexcept {
  const std::size_t threads = static_cast<std::size_t>(runtime.workers().idle().target()) + 1;
  return Stripes::Plan::make(
      count, options.grain,
      options.max_slots != 0 ? std::min(threads, options.max_slots) : threads);
}

}  // namespace takt::detail
