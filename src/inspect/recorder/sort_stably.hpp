#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <type_traits>
#include <utility>
#include <vector>

namespace takt::detail {

/// Sorts by `key`, and keeps equal items in their order. `std::stable_sort` would not build with
/// clang and -Werror, because libstdc++ 12's calls a function that it has deprecated.
template <class T, class Key>
void sort_stably(std::vector<T>& items, Key key) {
  if (items.size() < 2) return;
  std::vector<std::pair<std::decay_t<std::invoke_result_t<Key&, T&>>, std::size_t>> order;
  order.reserve(items.size());
  for (T& item : items) order.emplace_back(std::invoke(key, item), order.size());
  std::ranges::sort(order);
  std::vector<T> sorted;
  sorted.reserve(items.size());
  for (const auto& place : order) sorted.push_back(std::move(items[place.second]));
  items = std::move(sorted);
}

}  // namespace takt::detail
