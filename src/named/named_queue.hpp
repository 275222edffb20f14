#pragma once

#include <string>

#include "queue/command_queue.hpp"
#include "task/route.hpp"
#include "thread/context.hpp"

namespace takt::detail {

/// The producers' side of a named thread's main or local queue.
class NamedQueue final : public Route, public OrderedQueue {
 public:
  NamedQueue(Runtime& runtime, NamedState& named) noexcept : Route(runtime), named_(&named) {}
  ~NamedQueue() = default;

  [[nodiscard]] NamedState& named() const noexcept { return *named_; }
  [[nodiscard]] CommandQueue& queue() noexcept { return queue_; }
  [[nodiscard]] const CommandQueue& queue() const noexcept { return queue_; }

  Node* launch(Context& context, Job::Kind kind, Label label, const NodeList& after,
               Body body) override;
  void post(Context& context, Label label, Body body) override;

  void enqueue(Context& context, Node& node) override;
  void escaped(Context& context, const std::exception_ptr& error) noexcept override;
  [[nodiscard]] bool is_held_up_by(const Context& context) const noexcept override;
  [[nodiscard]] std::string describe() const override;

 private:
  NamedState* named_;
  CommandQueue queue_;
};

}  // namespace takt::detail
