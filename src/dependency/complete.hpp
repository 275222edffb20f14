#pragma once

// Ending a node, and all that follows from it. Chains of any length are followed by loops.

#include <cstdint>
#include <exception>

#include "task/node.hpp"
#include "thread/context.hpp"

namespace takt::detail {

/// How some tasks have ended. The first failure outranks a cancellation.
struct Outcome {
  Status status = Status::done;
  std::exception_ptr error;
};

/// The payload of a node that `is_continuation`.
class Continuation {
 public:
  Continuation() = default;
  Continuation(const Continuation&) = delete;
  Continuation& operator=(const Continuation&) = delete;

  /// All its prerequisites have ended. Only a `member` is told how.
  virtual void notify(Context& context, Outcome outcome) noexcept = 0;
  void dispose() noexcept { this->~Continuation(); }

 protected:
  virtual ~Continuation() = default;
};

// The caller of each of these has claimed the node, and keeps a reference or a handle.

/// Needs the body to be gone, and the result or exception in its place. Returns a successor that
/// the caller must run and then release, if it allowed that.
Node* end_node(Context& context, Node& node, Status status,
               Handoff handoff = Handoff::forbidden) noexcept;

/// Discards the body. The node fails with `error`, or if that is null, is cancelled.
void end_unstarted(Context& context, Node& node, std::exception_ptr error = nullptr) noexcept;

/// For `edges` of `node` that could not be linked, as their prerequisites had ended. `edge` is one.
void count_ended(Context& context, Node& node, Edge& edge, std::uint32_t edges,
                 bool upstream_failure) noexcept;

/// Queues a new node that has no prerequisites, or ends it if it has nothing to run.
void submit_without_edges(Context& context, Node& node) noexcept;

/// For a node that has been made for an ordered queue, and will never be put in it.
void leave_queue(Context& context, Node& node) noexcept;

/// What `Task::cancel` does.
void cancel_node(Context& context, Node& node) noexcept;

/// Does `DeadEdges::trim` for the scheduler.
void trim_dead_edges(Context& context) noexcept;

}  // namespace takt::detail
