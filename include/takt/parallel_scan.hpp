#pragma once

#include "takt/detail/push_macros.hpp"

#include <concepts>
#include <cstddef>
#include <utility>

#include "takt/chunk.hpp"
#include "takt/detail/loop.hpp"
#include "takt/scheduler.hpp"

namespace takt {

/// A prefix sum in two passes. The first is that of `parallel_reduce`, and gives the same result.
/// The second calls `finish(chunk, before)` on each chunk, where `before` is `initial` combined
/// with the values of all earlier chunks. Every `before` has the same bits at any worker count.
template <std::copyable T>
T parallel_scan(Scheduler& scheduler, const LoopOptions& options, detail::Count auto count,
                T initial, std::invocable<Chunk> auto&& partial,
                std::invocable<T, T> auto&& combine, std::invocable<Chunk, T> auto&& finish) {
  detail::Runtime& runtime = detail::Access::impl(scheduler);
  detail::BlockValues<T> values{runtime, options, detail::item_count(count), partial};
  for (std::size_t block = 0; block < values.blocks().count; ++block) {
    T after = combine(T(initial), std::move(values[block]));
    values[block] = std::exchange(initial, std::move(after));
  }
  detail::for_each_block(runtime, options, values.blocks(),
                         detail::adapt(finish, [&](std::size_t block, std::size_t slot) {
                           finish(values.blocks().chunk(block, slot), std::move(values[block]));
                         }));
  return initial;
}
/// @overload
template <std::copyable T>
T parallel_scan(Scheduler& scheduler, detail::Count auto count, T initial,
                std::invocable<Chunk> auto&& partial, std::invocable<T, T> auto&& combine,
                std::invocable<Chunk, T> auto&& finish) {
  return parallel_scan(scheduler, {}, count, std::move(initial), partial, combine, finish);
}

}  // namespace takt

#include "takt/detail/pop_macros.hpp"
