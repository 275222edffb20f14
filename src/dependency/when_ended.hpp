#pragma once

#include <concepts>
#include <utility>

#include "dependency/complete.hpp"
#include "dependency/link.hpp"
#include "task/payload.hpp"
#include "thread/context.hpp"

namespace takt::detail {

/// The payload of the continuation that `make_end_callback` makes.
template <std::invocable<Context&> F>
class EndCallback final : public Continuation {
 public:
  EndCallback(Node& node, F call) noexcept : node_(&node), call_(std::move(call)) {}

  [[nodiscard]] Node& node() const noexcept { return *node_; }
  void notify(Context& context, Outcome /*outcome*/) noexcept override { call_(context); }

 private:
  Node* node_;
  F call_;
};

/// A continuation with one edge, from `task`, that has yet to be linked. The thread that signals
/// the edge makes `call` with its own context. Throws what the memory resource throws.
template <std::invocable<Context&> F>
Node& make_end_callback(Context& context, Node& task, F call) {
  return Payload<EndCallback<F>>::make(context.heap, Job::Kind::continuation, {}, &task, 0,
                                       std::move(call))
      .node();
}

/// Has the thread that ends `task` make `call`, however the task ends. The caller has a handle to
/// `task`, and `context` is in that task's scheduler. Throws what the memory resource throws.
template <std::invocable F>
void when_ended(Context& context, Node& task, F call) {
  submit(context, make_end_callback(context, task, [own = std::move(call)](Context&) { own(); }));
}

}  // namespace takt::detail
