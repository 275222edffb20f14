#pragma once

// The entry points through which the public templates reach the compiled core.

#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>

#include "takt/detail/body.hpp"
#include "takt/detail/export.hpp"
#include "takt/detail/function_ref.hpp"
#include "takt/detail/label.hpp"
#include "takt/detail/node_pointer.hpp"
#include "takt/options.hpp"

namespace takt::detail {

class Node;
class Route;
class Runtime;

/// Opens the private parts of public classes to the rest of takt.
struct Access {
  template <class Handle>
  static Node* node(const Handle& handle) noexcept {
    return handle.node_;
  }
  /// Wraps a node whose handle count already includes the result.
  template <class Handle>
  static Handle adopt(Node* node) noexcept {
    Handle handle;
    handle.node_ = node;
    return handle;
  }
  /// The same for the first handle to a new task that gives a `Result`.
  template <class Handle, class Result>
  static Handle adopt_new(Node* node) noexcept {
    auto handle = adopt<Handle>(node);
    if constexpr (CountsReaders<Result>) handle.node_.mark_as_reader();
    return handle;
  }
  template <class Owner>
  static Route& route(Owner& executor) noexcept {
    return *executor.route_;
  }
  template <class Owner>
  static auto& impl(Owner& owner) noexcept {
    return *owner.impl_;
  }
};

/// A borrowed list of tasks, in which null stands for an empty handle.
class NodeList {
 public:
  /// Reading the first of them costs no call. Most lists are no longer.
  static constexpr std::size_t at_hand = 2;

  NodeList() = default;

  /// Borrows `tasks`, which has `size()` and `node(index)`.
  template <class Tasks>
  static NodeList of(const Tasks& tasks) {
    NodeList list;
    list.size_ = tasks.size();
    for (std::size_t at = 0; at < at_hand && at < list.size_; ++at)
      list.first_[at] = tasks.node(at);
    list.tasks_ = &tasks;
    list.at_ = [](const void* self, std::size_t index) {
      return static_cast<const Tasks*>(self)->node(index);
    };
    return list;
  }

  [[nodiscard]] std::size_t size() const noexcept { return size_; }
  Node* operator[](std::size_t index) const {
    return index < at_hand ? first_[index] : at_(tasks_, index);
  }

 private:
  std::array<Node*, at_hand> first_{};
  std::size_t size_ = 0;
  const void* tasks_ = nullptr;
  Node* (*at_)(const void*, std::size_t) = nullptr;
};

TAKT_API void copy_handle(Node& node) noexcept;
TAKT_API void drop_handle(Node& node) noexcept;
/// Waits for `node` and returns where its result is, or throws what `Task::get` throws.
TAKT_API std::byte* await_result(Node* node);

// A returned node comes with one handle.
TAKT_API Node* launch(Route& route, Label label, const NodeList& after, Body body);
TAKT_API void post(Route& route, Label label, Body body);
TAKT_API void post(Route& route, Label label, const NodeList& after, Body body);
TAKT_API Node* when_all(Runtime& runtime, const NodeList& tasks);
TAKT_API Node* when_any(Runtime& runtime, const NodeList& tasks);

}  // namespace takt::detail
