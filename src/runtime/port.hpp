#pragma once

#include <string>

#include "named/command_queue.hpp"
#include "runtime/context.hpp"
#include "runtime/route.hpp"

namespace takt::detail {

/// The producers' side of a named thread's main or local queue.
class Port final : public Route, public OrderedQueue {
 public:
  Port(Runtime& runtime, Host& host) noexcept : Route(runtime), host_(&host) {}
  ~Port() = default;

  [[nodiscard]] Host& host() const noexcept { return *host_; }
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
  Host* host_;
  CommandQueue queue_;
};

}  // namespace takt::detail
