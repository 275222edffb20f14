#pragma once

#include <cstddef>
#include <exception>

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
};

}  // namespace takt::detail
