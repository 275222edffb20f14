#pragma once

#include <string>

#include "named/named_queue.hpp"
#include "task/route.hpp"
#include "thread/context.hpp"

namespace takt::detail {

/// The producers' side of a named thread's main or local queue.
class NamedRoute final : public Route, public NamedQueue {
 public:
  NamedRoute(Context& context, NamedState& named)
      : Route(context.runtime), NamedQueue(named, context.heap) {}
  ~NamedRoute() = default;

  Node* launch(Context& context, Job::Kind kind, Label label, const NodeList& after,
               Body body) override;
  void post(Context& context, Label label, Body body) override;
  bool post_without_context(Label label, Body body) override;

  void enqueue(Context& context, Node& node) override;
  void escaped(Context& context, const std::exception_ptr& error) noexcept override;
  [[nodiscard]] bool is_held_up_by(const Context& context) const noexcept override;
  [[nodiscard]] std::string describe() const override;

 private:
  // `context` is the caller's, or null if it has none.
  void push_inline(Context* context, Label label, Body body);
  void after_push(Context* context) noexcept;
};

}  // namespace takt::detail
