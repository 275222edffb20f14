#pragma once

#include <algorithm>
#include <bit>
#include <chrono>
#include <cmath>
#include <cstddef>

#include "base/ticks.hpp"
#include "core/runtime.hpp"
#include "parallel/stripes.hpp"
#include "takt/chunk.hpp"

namespace takt::detail {

/// Divides a loop of `count` items, which is not 0, among the workers that run now and one more.
inline Stripes::Plan plan_loop(Runtime& runtime, const LoopOptions& options,
                               std::size_t count) noexcept {
  const std::size_t threads = static_cast<std::size_t>(runtime.workers().places()) + 1;
  return Stripes::Plan::make(
      count, options.grain,
      options.max_slots != 0 ? std::min(threads, options.max_slots) : threads);
}

/// Handing over part of a loop takes several cache misses in a row, on both sides. A loop that is
/// shorter than this is done sooner, and with less CPU, by its caller alone.
inline constexpr double shortest_shared_loop = roughly(std::chrono::nanoseconds{2500});

/// The grain for a loop that is `predicted` to take so many ticks on one thread. It is stretched,
/// so that the last stripe is short by about what the caller does before a helper arrives.
inline std::size_t fit_grain(const Stripes::Plan& plan, std::size_t slots,
                             double predicted) noexcept {
  // A chunk that is much shorter costs more to compete for than it gains in balance.
  constexpr double shortest_chunk = roughly(std::chrono::nanoseconds{1500});
  constexpr double head_start = roughly(std::chrono::nanoseconds{500});

  const auto items = static_cast<double>(plan.items);
  const double share = std::min(shortest_chunk / predicted, 0.25 / static_cast<double>(slots));
  const std::size_t rough = std::bit_floor(static_cast<std::size_t>(share * items));
  if (rough < plan.grain) return plan.grain;
  // Round steps keep the items of a vector or a cache line together, and on one core each time.
  const std::size_t step = std::max<std::size_t>(rough / 16, 1);
  const std::size_t grains = plan.items / (slots * rough) * slots;
  const double steps = items / static_cast<double>(grains * step);
  const double with_head_start = std::round(steps * (1 + head_start / predicted));
  return step * static_cast<std::size_t>(std::max(std::ceil(steps), with_head_start));
}

/// Fits a plan to the same prediction.
inline Stripes::Plan refine(const Stripes::Plan& plan, const LoopOptions& options, double predicted,
                            int cpus) noexcept {
  // A longer loop may be blocking, and so have use for more threads than there are CPUs.
  constexpr double longest_brief_loop = roughly(std::chrono::milliseconds{1});

  const bool is_brief = predicted < longest_brief_loop;
  std::size_t slots = plan.slots;
  if (is_brief) {
    const auto worthwhile = static_cast<std::size_t>(predicted / shortest_shared_loop) + 1;
    slots = std::min({slots, worthwhile, static_cast<std::size_t>(cpus)});
  }
  const std::size_t grain = options.grain != 0 ? plan.grain : fit_grain(plan, slots, predicted);
  Stripes::Plan refined = Stripes::Plan::make(plan.items, grain, slots);
  refined.is_brief = is_brief;
  return refined;
}

}  // namespace takt::detail
