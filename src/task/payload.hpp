#pragma once

#include <cstddef>
#include <cstdint>
#include <exception>
#include <type_traits>
#include <utility>

#include "takt/detail/body.hpp"
#include "task/node.hpp"

namespace takt::detail {

/// An object of takt's own that lives in a node in place of a callable. Where a callable would be
/// destroyed, its `dispose()` is called instead, so it stays readable as long as the node does. A
/// class derived from `T` may live there too, if it has the same alignment.
template <class T>
struct Payload {
  /// Leaves room for the node's exception.
  static constexpr std::size_t offset =
      round_up(sizeof(Node) + sizeof(std::exception_ptr), alignof(T)) -
      round_up(sizeof(Node), alignof(T));

  static std::byte* address(Node& node) noexcept {
    return reinterpret_cast<std::byte*>(&node) + round_up(sizeof(Node), alignof(T)) + offset;
  }
  static T& of(Node& node) noexcept { return stored<T>(address(node)); }

  static void dispose(std::byte* storage) noexcept { stored<T>(storage + offset).dispose(); }

  static void destroy_result(std::byte* storage) noexcept {
    if constexpr (requires(T& payload) { payload.destroy_result(); }) {
      stored<T>(storage + offset).destroy_result();
    }
  }

  static constexpr BodyType type{.construct = nullptr,
                                 .run = nullptr,
                                 .discard = &dispose,
                                 .destroy_result = &destroy_result,
                                 .size = offset + sizeof(T),
                                 .alignment = alignof(T)};

  /// A new node that holds `T(node, args...)`. Its one `prerequisite`, if any, is in the same
  /// arena.
  template <class... Args>
  static T& make(Heap& heap, Job::Kind kind, Label label, Node* prerequisite, std::uint32_t handles,
                 Args&&... args) {
    static_assert(std::is_nothrow_constructible_v<T, Node&, Args...>);
    Node& node = Node::make(heap, kind, label, type, prerequisite != nullptr ? 1 : 0, handles);
    if (prerequisite != nullptr) ::new (node.edges().data()) Edge{nullptr, &node, prerequisite};
    return *::new (address(node)) T(node, std::forward<Args>(args)...);
  }
};

}  // namespace takt::detail
