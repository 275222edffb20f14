#pragma once

// Making nodes. Whatever can fail happens here, before `submit` makes a node known to anybody.

#include <concepts>
#include <cstdint>
#include <utility>

#include "base/errors.hpp"
#include "core/shutdown_stage.hpp"
#include "dependency/complete.hpp"
#include "dependency/link.hpp"
#include "takt/detail/core.hpp"
#include "task/payload.hpp"
#include "task/route.hpp"
#include "thread/context.hpp"

namespace takt::detail {

/// A node with its edges, but no body. An edge to another scheduler's task goes through a bridge,
/// to which it holds a handle until `submit`; its `successor` is null meanwhile.
Node& make_bare_node(Context& context, Job::Kind kind, Label label, const BodyType& type,
                     const NodeList& after, std::uint32_t handles, std::size_t trailer = 0);

/// Frees a node that was never submitted, and has no body.
void free_bare_node(Context& context, Node& node) noexcept;

/// A node that `construct` gives a body. Submit it, or discard the body and free it.
Node& make_node(Context& context, Job::Kind kind, Label label, const BodyType& type,
                const NodeList& after, std::uint32_t handles, std::invocable<Node&> auto construct,
                std::size_t trailer = 0) {
  Node& node = make_bare_node(context, kind, label, type, after, handles, trailer);
  OnExit undo{[&] { free_bare_node(context, node); }};
  construct(node);
  undo.dismiss();
  return node;
}

/// A node for the user's `body`, bound for `queue`, or if that is null, the pool.
inline Node& make_node(Context& context, Job::Kind kind, Label label, const NodeList& after,
                       Body body, std::uint32_t handles, OrderedQueue* queue) {
  const bool has_ticket = queue != nullptr && !queue->is_named();
  Node& node = make_node(
      context, kind, label, *body.type, after, handles,
      [body](Node& made) { body.construct(made.storage()); }, has_ticket ? sizeof(Ticket) : 0);
  if (has_ticket) ::new (node.trailer()) Ticket{.node = &node};
  node.set_queue(queue);
  if (queue != nullptr && queue->is_kept_by(node)) queue->node().retain();
  return node;
}

/// A node that holds `T(node, args...)`.
template <class T, class... Args>
T& make_with_payload(Context& context, Job::Kind kind, Label label, const NodeList& after,
                     std::uint32_t handles, Args&&... args) {
  return Payload<T>::of(make_node(
      context, kind, label, Payload<T>::type, after, handles,
      [&](Node& node) { ::new (Payload<T>::address(node)) T(node, std::forward<Args>(args)...); }));
}

/// For a job whose admission is `late`: notes which task the calling thread submits it from.
void record_late(Context& context, const Job& job) noexcept;

/// Submits a node, or cancels it at once if it was refused.
void submit_if(Context& context, Admission admission, Node& node) noexcept;

/// `Route::launch`, for the pool (a null `queue`) or an ordered queue.
Node* launch_node(Context& context, Admission admission, OrderedQueue* queue, Job::Kind kind,
                  Label label, const NodeList& after, Body body);

}  // namespace takt::detail
