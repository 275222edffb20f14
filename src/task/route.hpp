#pragma once

#include <cstddef>
#include <exception>
#include <string>

#include "takt/detail/core.hpp"
#include "task/node.hpp"

namespace takt::detail {

/// What is behind an `Executor`.
class Route {
 public:
  explicit Route(Runtime& runtime) noexcept : runtime_(&runtime) {}
  Route(const Route&) = delete;
  Route& operator=(const Route&) = delete;

  [[nodiscard]] Runtime& runtime() const noexcept { return *runtime_; }

  // `context` is the caller's.

  /// `kind` is `task`, and the result has a handle; or it is `post`, and the result is null.
  virtual Node* launch(Context& context, Job::Kind kind, Label label, const NodeList& after,
                       Body body) = 0;
  /// A post with no prerequisites, which needs no node.
  virtual void post(Context& context, Label label, Body body) = 0;

 protected:
  ~Route() = default;

 private:
  Runtime* runtime_;
};

/// Where a ready node goes instead of the pool, to be run in its turn.
class OrderedQueue {
 public:
  /// `home` is the node that it lives in, if it does not live as long as the scheduler.
  explicit OrderedQueue(Node* home = nullptr) noexcept : home_(home) {}
  OrderedQueue(const OrderedQueue&) = delete;
  OrderedQueue& operator=(const OrderedQueue&) = delete;

  [[nodiscard]] bool is_named() const noexcept { return home_ == nullptr; }
  [[nodiscard]] Node* home() const noexcept { return home_; }

  /// A node keeps its queue from when it is made until it has been put in it, or never will be.
  void retain() noexcept {
    if (home_ != nullptr) home_->retain();
  }
  void release(Heap& heap) noexcept {
    if (home_ != nullptr) home_->release(&heap);
  }

  /// For a waiter that watches `node`: runs the first task, if that is `node` or is ahead of it,
  /// and any thread may. Otherwise it returns false, and alerts the watchers when that may have
  /// changed.
  virtual bool run_ahead_of(Context& /*context*/, Node& /*node*/) { return false; }

  /// Takes over the reference that starts `node`, which is pinned. If it throws, it has not.
  virtual void enqueue(Context& context, Node& node) = 0;

  /// Gets the exception that escaped one of its posted nodes.
  virtual void escaped(Context& context, const std::exception_ptr& error) noexcept = 0;

  /// Whether the calling thread would have to return before this queue can start another task.
  [[nodiscard]] virtual bool is_held_up_by(const Context& context) const noexcept = 0;

  /// How many of its tasks may run at once.
  [[nodiscard]] virtual std::size_t width() const noexcept { return 1; }

  /// Its name for an error message.
  [[nodiscard]] virtual std::string describe() const = 0;

 protected:
  ~OrderedQueue() = default;

 private:
  Node* home_;
};

}  // namespace takt::detail
