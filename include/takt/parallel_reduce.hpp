#pragma once

#include "takt/detail/push_macros.hpp"

#include <concepts>
#include <cstddef>
#include <utility>

#include "takt/chunk.hpp"
#include "takt/detail/loop.hpp"
#include "takt/scheduler.hpp"

namespace takt {

/// Folds `partial(chunk)` over the items from 0 up to `count`, starting from `initial`.
///
/// The chunks depend only on `count` and `options.grain`, and their values are combined in index
/// order, so the result has the same bits at any worker count. Otherwise it is like `parallel_for`.
template <std::movable T>
T parallel_reduce(Scheduler& scheduler, const LoopOptions& options, detail::Count auto count,
                  T initial, std::invocable<Chunk> auto&& partial,
                  std::invocable<T, T> auto&& combine) {
  detail::BlockValues<T> values{detail::Access::impl(scheduler), options, detail::item_count(count),
                                partial};
  for (std::size_t block = 0; block < values.blocks().count; ++block) {
    initial = combine(std::move(initial), std::move(values[block]));
  }
  return initial;
}
/// @overload
template <std::movable T>
T parallel_reduce(Scheduler& scheduler, detail::Count auto count, T initial,
                  std::invocable<Chunk> auto&& partial, std::invocable<T, T> auto&& combine) {
  return parallel_reduce(scheduler, {}, count, std::move(initial), partial, combine);
}

}  // namespace takt

#include "takt/detail/pop_macros.hpp"
