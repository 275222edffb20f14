#pragma once

#include "takt/detail/push_macros.hpp"

/// @file
/// What a node of a `Graph` reads and writes, from which the graph derives the order of its nodes.
///
/// An object is known by its own bytes, and takt never looks at them. So a struct conflicts with
/// its members, and a container stands for its elements as long as every node names the container.

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <span>
#include <type_traits>
#include <vector>

#include "takt/detail/function_ref.hpp"

namespace takt {

/// How a node uses an object.
enum class UseKind : std::uint8_t {
  reads,        ///< It may read any part.
  writes,       ///< It may read and write any part.
  reads_each,   ///< Item `i` of a loop reads only element `i`.
  writes_each,  ///< Item `i` of a loop reads and writes only element `i`.
};

namespace detail {

struct Use {
  std::uintptr_t begin;
  std::uintptr_t end;
  UseKind kind;
};

template <class T>
concept PointsElsewhere =
    std::is_pointer_v<T> || std::is_null_pointer_v<T> || std::input_or_output_iterator<T> ||
    std::ranges::enable_view<T> || std::ranges::enable_borrowed_range<T> ||
    requires(T& shared) { shared.use_count(); } || requires(T& unique) {
      typename T::element_type;
      unique.operator->();
    } || requires(T& wrapper) {
      { wrapper.get() } -> std::same_as<typename T::type&>;
    };

}  // namespace detail

/// An lvalue that is the data itself. The bytes of a pointer, an iterator, a view or a temporary
/// are not those of the data, so two nodes could use the same data and not be seen to conflict.
template <class T>
concept DataNotAPointerViewOrTemporary =
    std::is_lvalue_reference_v<T> && std::is_object_v<std::remove_reference_t<T>> &&
    !detail::PointsElsewhere<std::remove_cvref_t<T>>;

/// The objects that one node uses. `uses` makes one, and an engine whose systems are data fills one
/// at run time.
class Uses {
 public:
  /// Adds all of `more`, as in `all.add(takt::reads(column))`.
  Uses& add(const Uses& more) {
    if (&more != this) list_.insert(list_.end(), more.list_.begin(), more.list_.end());
    return *this;
  }
  /// Adds the object of `size` bytes at `address`. With a size of 0 it conflicts with nothing.
  Uses& add(UseKind kind, const void* address, std::size_t size) {
    const auto begin = reinterpret_cast<std::uintptr_t>(address);
    if (size != 0)
      list_.push_back({begin, begin + size < begin ? UINTPTR_MAX : begin + size, kind});
    return *this;
  }

 private:
  friend class Graph;
  std::vector<detail::Use> list_;
};

namespace detail {
template <class... T>
Uses use_all(UseKind kind, T&... objects) {
  Uses all;
  (all.add(kind, detail::erased_address(objects), sizeof(T)), ...);
  return all;
}
}  // namespace detail

/// The node may read any part of `objects`. Nodes that only read an object can run together.
template <DataNotAPointerViewOrTemporary... T>
[[nodiscard]] Uses reads(T&&... objects) {  // NOLINT(*-missing-std-forward): they are lvalues
  return detail::use_all(UseKind::reads, objects...);
}

/// The node may read and write any part of `objects`.
template <DataNotAPointerViewOrTemporary... T>
[[nodiscard]] Uses writes(T&&... objects) {  // NOLINT(*-missing-std-forward): they are lvalues
  return detail::use_all(UseKind::writes, objects...);
}

/// Item `i` of the loop reads only element `i` of each of `objects`. For a node that is not a loop,
/// this is the same as `reads`.
template <DataNotAPointerViewOrTemporary... T>
[[nodiscard]] Uses reads_each(T&&... objects) {  // NOLINT(*-missing-std-forward): they are lvalues
  return detail::use_all(UseKind::reads_each, objects...);
}

/// Item `i` of the loop reads and writes only element `i` of each of `objects`. For a node that is
/// not a loop, this is the same as `writes`.
template <DataNotAPointerViewOrTemporary... T>
[[nodiscard]] Uses writes_each(T&&... objects) {  // NOLINT(*-missing-std-forward): they are lvalues
  return detail::use_all(UseKind::writes_each, objects...);
}

/// All that a node uses, as in `uses(reads(position), writes(grid))`.
[[nodiscard]] Uses uses(const std::same_as<Uses> auto&... parts) {
  Uses all;
  (all.add(parts), ...);
  return all;
}

}  // namespace takt

#include "takt/detail/pop_macros.hpp"
