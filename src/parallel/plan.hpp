#pragma once

#include <algorithm>
#include <bit>
#include <chrono>
#include <cstddef>

#include "parallel/stripes.hpp"
#include "runtime/runtime.hpp"
#include "sync/ticks.hpp"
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

/// Handing over part of a loop takes several cache misses in a row, on both sides. A loop that is
/// shorter than this is done sooner, and with less CPU, by its caller alone.
inline constexpr double shortest_shared_loop = roughly(std::chrono::nanoseconds{2500});

/// Fits a plan to the ticks that its loop is `predicted` to take on one thread.
inline Stripes::Plan refine(const Stripes::Plan& plan, const LoopOptions& options, double predicted,
                            int cpus) noexcept {
  // A chunk that is much shorter costs more to compete for than it gains in balance.
  constexpr double shortest_chunk = roughly(std::chrono::nanoseconds{1500});
  // A longer loop may be blocking, and so have use for more threads than there are CPUs.
  constexpr double longest_brief_loop = roughly(std::chrono::milliseconds{1});

  const bool is_brief = predicted < longest_brief_loop;
  std::size_t slots = plan.slots;
  if (is_brief) {
    const auto worthwhile = static_cast<std::size_t>(predicted / shortest_shared_loop) + 1;
    slots = std::min({slots, worthwhile, static_cast<std::size_t>(cpus)});
  }
  std::size_t grain = plan.grain;
  if (options.grain == 0) {
    const double share = std::min(shortest_chunk / predicted, 0.25 / static_cast<double>(slots));
    const auto items = static_cast<std::size_t>(share * static_cast<double>(plan.items));
    // A power of two keeps the items of a vector, and of a cache line, together.
    grain = std::max(grain, std::bit_floor(items));
  }
  Stripes::Plan refined = Stripes::Plan::make(plan.items, grain, slots);
  refined.is_brief = is_brief;
  return refined;
}

}  // namespace takt::detail
