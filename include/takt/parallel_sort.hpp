#pragma once

#include "takt/detail/push_macros.hpp"

#include <algorithm>
#include <array>
#include <cstddef>
#include <functional>
#include <iterator>
#include <utility>

#include "takt/detail/partition.hpp"
#include "takt/detail/proxy.hpp"
#include "takt/parallel_for.hpp"

namespace takt {

/// Sorts a random-access range in place. Equal items may change places, but end in the same order
/// at any worker count. A range of at most `options.grain` items is sorted by one thread. If `less`
/// throws, the order is unspecified. Otherwise it is like `parallel_for_each`.
template <detail::IndexedRange Range, class Less = std::less<>>
  requires std::predicate<Less&, detail::ItemOf<Range>, detail::ItemOf<Range>>
void parallel_sort(Scheduler& scheduler, LoopOptions options,
                   Range&& range,  // NOLINT(*-missing-std-forward): used in place
                   Less less = {}) {
  static_assert(!detail::HasPackedItems<decltype(std::begin(range))>,
                "takt: this range's items share storage, as those of std::vector<bool> do, so "
                "parallel writes would be lost. Use a byte for each, or std::sort");
  // Smaller and more segments balance better, and cost more rounds in which all threads meet.
  constexpr std::size_t default_grain = 1024;
  constexpr std::size_t least_grain = 16;
  constexpr std::size_t most_segments = 256;
  const std::size_t grain =
      options.grain != 0 ? std::max(options.grain, least_grain) : default_grain;
  options.grain = 1;

  using Segment = detail::Segment<decltype(std::begin(range))>;
  const auto is_large = [grain](const Segment& segment) {
    return static_cast<std::size_t>(segment.last - segment.first) > grain;
  };
  std::array<Segment, most_segments> segments{};
  segments[0] = {std::begin(range), std::begin(range) + (std::end(range) - std::begin(range))};
  std::size_t count = 1;
  for (; count < most_segments && std::any_of(segments.data(), segments.data() + count, is_large);
       count *= 2) {
    parallel_for(scheduler, options, count, [&](std::size_t i) {
      Segment& segment = segments[i];
      segments[count + i] =
          is_large(segment) ? detail::split(segment, less) : Segment{segment.last, segment.last};
    });
  }
  parallel_for(scheduler, options, count, [&](std::size_t i) {
    std::sort(segments[i].first, segments[i].last, std::ref(less));
  });
}
/// @overload
template <detail::IndexedRange Range, class Less = std::less<>>
  requires std::predicate<Less&, detail::ItemOf<Range>, detail::ItemOf<Range>>
void parallel_sort(Scheduler& scheduler, Range&& range, Less less = {}) {
  parallel_sort(scheduler, {}, std::forward<Range>(range), std::move(less));
}

}  // namespace takt

#include "takt/detail/pop_macros.hpp"
