#pragma once

// Whether writing to one item of a range may rewrite its neighbours. That is so for packed items,
// which have no address of their own and are reached through proxy objects.

#include <cstddef>
#include <iterator>
#include <tuple>
#include <type_traits>
#include <utility>

namespace takt::detail {

template <class T>
concept TupleLike = requires { std::tuple_size<T>::value; };

/// The `reference` of a `std::vector<bool>`, a `std::bitset`, or a class modelled on them.
template <class T>
concept BitReference = std::is_convertible_v<T, bool> && requires(T bit) {
  bit.flip();
  bit = true;
};

/// `Item` is what an iterator gives, and `Value` is what that stands for.
template <class Item, class Value>
constexpr bool may_share_storage() noexcept {
  using Proxy = std::remove_cv_t<Item>;
  if constexpr (!std::is_class_v<Proxy>) {
    return false;  // a true reference, or a number
  } else if constexpr (TupleLike<Proxy>) {
    using Values = std::conditional_t<TupleLike<Value>, Value, Proxy>;
    return []<std::size_t... Index>(std::index_sequence<Index...>) {
      return (may_share_storage<std::tuple_element_t<Index, Proxy>,
                                std::tuple_element_t<Index, Values>>() ||
              ...);
    }(std::make_index_sequence<std::tuple_size_v<Proxy>>{});
  } else {
    // A number that has an address needs no proxy, so one that is written through a proxy is
    // packed.
    return BitReference<Proxy> || (std::is_scalar_v<Value> && std::is_assignable_v<Proxy, Value>);
  }
}

template <class Iterator>
concept HasPackedItems =
    may_share_storage<std::iter_reference_t<Iterator>, std::iter_value_t<Iterator>>();

}  // namespace takt::detail
