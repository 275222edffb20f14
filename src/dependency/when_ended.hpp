#pragma once

#include <concepts>
#include <utility>

#include "dependency/complete.hpp"
#include "dependency/link.hpp"
#include "task/payload.hpp"
#include "thread/context.hpp"

namespace takt::detail {

/// The payload of the continuation that `when_ended` makes.
template <std::invocable F>
class EndCallback final : public Continuation {
 public:
  EndCallback(Node& node, F call) noexcept : node_(&node), call_(std::move(call)) {}

  [[nodiscard]] Node& node() const noexcept { return *node_; }
  void notify(Context& /*context*/) noexcept override { call_(); }

 private:
  Node* node_;
  F call_;
};

/// Has the thread that ends `task` make `call`, however the task ends. The caller has a handle to
/// `task`, and `context` is in that task's scheduler. Throws what the memory resource throws.
template <std::invocable F>
void when_ended(Context& context, Node& task, F call) {
  const auto& callback = Payload<EndCallback<F>>::make(context.heap, Job::Kind::continuation, {},
                                                       &task, 0, std::move(call));
  submit(context, callback.node());
}

}  // namespace takt::detail
