#pragma once

// Ending a node, and all that follows from it. Chains of any length are followed by loops.

#include <cstdint>
#include <exception>
#include <span>

#include "runtime/context.hpp"
#include "task/node.hpp"

namespace takt::detail {

/// The resident of a follower node.
class Follower {
 public:
  Follower() = default;
  Follower(const Follower&) = delete;
  Follower& operator=(const Follower&) = delete;

  /// All its prerequisites have ended.
  virtual void notify(Context& context) noexcept = 0;
  void dispose() noexcept { this->~Follower(); }

 protected:
  virtual ~Follower() = default;
};

// The caller of each of these has claimed the node, and keeps a reference or a handle.

/// Needs the body to be gone, and the result or exception in its place. Returns a successor that
/// the caller must run and then release, if it allowed that.
Node* end_node(Context& context, Node& node, Status status,
               Handoff handoff = Handoff::forbidden) noexcept;

/// Discards the body. The node fails with `error`, or if that is null, is cancelled.
void end_unstarted(Context& context, Node& node, std::exception_ptr error = nullptr) noexcept;

/// Like `end_node`, once the task in `tail` has ended too.
void end_after_children(Context& context, Node& node, Status status, Tail& tail) noexcept;

/// Links a new node to its prerequisites, and queues it if they have ended. Takes over the
/// reference that starts it.
void submit(Context& context, Node& node) noexcept;
/// The same, for a caller that has its edges at hand, and has recorded it.
void submit(Context& context, Node& node, std::span<Edge> edges) noexcept;

/// For a node that has been made for an ordered queue, and will never be put in it.
void leave_queue(Context& context, Node& node) noexcept;

/// What `Task::cancel` does.
void cancel_node(Context& context, Node& node) noexcept;

/// Sends a node's watches back to their waiters: there is work in it.
void alert_watchers(Node& node) noexcept;

}  // namespace takt::detail
