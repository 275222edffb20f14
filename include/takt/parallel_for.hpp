#pragma once

#include "takt/detail/push_macros.hpp"

/// @file
/// Loops nest, work from any thread, and finish on the caller alone if no worker turns up. The
/// caller runs only this loop's chunks, and what those need. A loop returns when all its
/// items have run, or else throws the first exception, once the running chunks have ended. The body
/// is never copied, and is called from several threads at once. A count of 0 or less runs nothing.

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <type_traits>
#include <utility>

#include "takt/after.hpp"
#include "takt/chunk.hpp"
#include "takt/detail/loop.hpp"
#include "takt/detail/proxy.hpp"
#include "takt/scheduler.hpp"

namespace takt {

namespace detail {
template <class R>
concept IndexedRange = requires(R& range) {
  { std::begin(range) } -> std::random_access_iterator;
  std::end(range) - std::begin(range);
};

template <class R>
using ItemOf = decltype(*std::begin(std::declval<R&>()));
}  // namespace detail

/// Calls `body(chunk)` for chunks that cover the items from 0 up to `count` once each.
void parallel_for_chunks(Scheduler& scheduler, const LoopOptions& options, detail::Count auto count,
                         std::invocable<Chunk> auto&& body) {
  detail::run_loop(detail::Access::impl(scheduler), options, detail::item_count(count),
                   detail::as_object(body), detail::target_of(body));
}
/// @overload
void parallel_for_chunks(Scheduler& scheduler, detail::Count auto count,
                         std::invocable<Chunk> auto&& body) {
  parallel_for_chunks(scheduler, {}, count, body);
}

/// Calls `body(i)` for each `i` from 0 up to `count`.
void parallel_for(Scheduler& scheduler, const LoopOptions& options, detail::Count auto count,
                  std::invocable<std::size_t> auto&& body) {
  parallel_for_chunks(scheduler, options, count, detail::adapt(body, [&body](Chunk chunk) {
                        for (std::size_t i = chunk.begin; i < chunk.end; ++i) body(std::size_t{i});
                      }));
}
/// @overload
void parallel_for(Scheduler& scheduler, detail::Count auto count,
                  std::invocable<std::size_t> auto&& body) {
  parallel_for(scheduler, {}, count, body);
}

/// Calls `body(item)` for each item of a random-access range. One whose items can be written and
/// share storage, such as a `std::vector<bool>` that is not const, does not compile.
template <detail::IndexedRange Range>
void parallel_for_each(Scheduler& scheduler, const LoopOptions& options,
                       Range&& range,  // NOLINT(*-missing-std-forward): used in place
                       std::invocable<detail::ItemOf<Range>> auto&& body) {
  static_assert(
      !detail::HasPackedItems<decltype(std::begin(range))>,
      "takt: this range's items share storage, as those of std::vector<bool> do, so "
      "parallel writes would be lost. Use a byte for each, or std::as_const to only read");
  const auto first = std::begin(range);
  using Offset = std::iter_difference_t<decltype(first)>;
  parallel_for(
      scheduler, options, static_cast<std::ptrdiff_t>(std::end(range) - first),
      detail::adapt(body, [first, &body](std::size_t i) { body(first[static_cast<Offset>(i)]); }));
}
/// @overload
template <detail::IndexedRange Range>
void parallel_for_each(Scheduler& scheduler, Range&& range,
                       std::invocable<detail::ItemOf<Range>> auto&& body) {
  parallel_for_each(scheduler, {}, std::forward<Range>(range), body);
}

/// Runs `parallel_for_chunks` as a task, once `prerequisites` have ended. It does not block, and
/// keeps its own `body`. Cancelling the task skips the chunks that have not started.
template <std::invocable<Chunk> F>
Task<> launch_for(Scheduler& scheduler, const LoopOptions& options,
                  const Prerequisites auto& prerequisites, detail::Count auto count, F&& body,
                  detail::Site site = detail::Site::current()) {
  using Stored = detail::StoredChunkFn<std::decay_t<F>>;
  const std::uintptr_t target = detail::target_of(body);
  return detail::Access::adopt<Task<>>(detail::launch_loop(
      detail::Access::impl(scheduler), options, site, detail::NodeList::of(prerequisites),
      detail::item_count(count), detail::body_of<void>(Stored{std::forward<F>(body)}),
      &Stored::call, target));
}
/// @overload
template <std::invocable<Chunk> F>
Task<> launch_for(Scheduler& scheduler, const Prerequisites auto& prerequisites,
                  detail::Count auto count, F&& body, detail::Site site = detail::Site::current()) {
  return launch_for(scheduler, LoopOptions{}, prerequisites, count, std::forward<F>(body), site);
}
/// @overload
template <std::invocable<Chunk> F>
Task<> launch_for(Scheduler& scheduler, const LoopOptions& options, detail::Count auto count,
                  F&& body, detail::Site site = detail::Site::current()) {
  return launch_for(scheduler, options, after(), count, std::forward<F>(body), site);
}
/// @overload
template <std::invocable<Chunk> F>
Task<> launch_for(Scheduler& scheduler, detail::Count auto count, F&& body,
                  detail::Site site = detail::Site::current()) {
  return launch_for(scheduler, LoopOptions{}, after(), count, std::forward<F>(body), site);
}

}  // namespace takt

#include "takt/detail/pop_macros.hpp"
