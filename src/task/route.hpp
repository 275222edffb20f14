#pragma once

#include <cstddef>
#include <cstdint>
#include <exception>
#include <string>

#include "takt/detail/core.hpp"
#include "task/activation_node.hpp"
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
  /// The same for a real-time thread that has no context here, and must not wait for one. False if
  /// the post does need a context.
  virtual bool post_without_context(Label /*label*/, Body /*body*/) { return false; }

 protected:
  ~Route() = default;

 private:
  Runtime* runtime_;
};

/// A task's place in a pipe, under that pipe's lock. It is the trailer of the task's node.
struct Ticket {
  Node* node = nullptr;       // with a reference while it is listed
  Ticket* earlier = nullptr;  // both are null while it is not
  Ticket* later = nullptr;
  Priority priority = Priority::normal;  // as the pipe has counted it
};

/// Where a ready node goes instead of the pool, to be run in order.
class OrderedQueue {
 public:
  enum class Kind : std::uint8_t { named, pipe };

  /// `node` holds the queue's waiters. A pipe also lives in it.
  OrderedQueue(Kind kind, Node& node) noexcept : node_(&node), kind_(kind) {}
  OrderedQueue(const OrderedQueue&) = delete;
  OrderedQueue& operator=(const OrderedQueue&) = delete;

  [[nodiscard]] bool is_named() const noexcept { return kind_ == Kind::named; }
  [[nodiscard]] Node& node() const noexcept { return *node_; }
  /// The published activations of its tasks.
  [[nodiscard]] virtual ActivationList& running() noexcept = 0;

  /// Whether `task` holds a reference to `node()`, from when it is made until it has been put in
  /// the queue, or never will be. A task that goes straight into a named queue saves the count, as
  /// its submitter keeps that queue.
  [[nodiscard]] bool is_kept_by(Node& task) const noexcept {
    return !is_named() || task.edge_count() != 0;
  }

  /// For a waiter that needs `node`. Runs the queue's first task, if that is `node` or is ahead of
  /// it, and is not bound to a thread. Otherwise it returns false, and notifies the waiters of the
  /// queue or of `node` when that may have changed.
  virtual bool run_ahead_of(Context& /*context*/, Node& /*node*/) { return false; }

  /// Takes over the reference that starts `node`, which is `in_queue`, unless it throws.
  virtual void enqueue(Context& context, Node& node) = 0;

  /// For a pipe: the priority of `node` has changed, and it may be in the queue.
  virtual void reorder(Context& /*context*/, Node& /*node*/) noexcept {}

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
  Node* node_;
  Kind kind_;
};

}  // namespace takt::detail
