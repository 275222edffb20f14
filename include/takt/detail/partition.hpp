#pragma once

// One step of quicksort. It depends on the items alone, so a sort gives one order on any schedule.

#include <algorithm>
#include <iterator>
#include <type_traits>

namespace takt::detail {

template <class It>
struct Segment {
  It first{};
  It last{};
};

template <class It, class Less>
It median_of(It a, It b, It c, Less& less) {
  if (less(*a, *b))
    return less(*b, *c) ? b : less(*a, *c) ? c : a;  // NOLINT(*-nested-conditional-*)
  return less(*a, *c) ? a : less(*b, *c) ? c : b;    // NOLINT(*-nested-conditional-*)
}

/// Like `std::partition`. Where items are cheap to swap it always swaps, since a branch on a
/// comparison with the median is mispredicted half the time.
template <class It, class Goes>
It move_to_front(It first, It last, Goes goes) {
  using Item = std::iter_value_t<It>;
  if constexpr (std::is_trivially_copyable_v<Item> && sizeof(Item) <= 2 * sizeof(void*)) {
    It end = first;
    for (; first != last; ++first) {
      const bool moves = goes(*first);
      std::iter_swap(first, end);
      end += moves ? 1 : 0;
    }
    return end;
  } else {
    return std::partition(first, last, goes);
  }
}

/// Needs at least 9 items. Leaves the lower part in `segment`, and returns the upper. What lies
/// between them is in its final place.
template <class It, class Less>
Segment<It> split(Segment<It>& segment, Less& less) {
  const auto [first, last] = segment;
  const auto step = (last - first - 1) / 8;
  const auto median_at = [&](It at) { return median_of(at, at + step, at + 2 * step, less); };
  std::iter_swap(first, median_of(median_at(first), median_at(first + 3 * step),
                                  median_at(first + 6 * step), less));

  auto&& pivot = *first;
  const It middle = move_to_front(first + 1, last, [&](auto&& item) { return less(item, pivot); });
  It upper = middle;
  if (middle - first <= step) {  // a lopsided split suggests many items equal to the pivot
    upper = move_to_front(middle, last, [&](auto&& item) { return !less(pivot, item); });
  }
  if (middle - 1 != first) std::iter_swap(first, middle - 1);
  segment.last = middle - 1;
  return {upper, last};
}

}  // namespace takt::detail
