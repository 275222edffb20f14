#pragma once

#include "queue/command_queue.hpp"
#include "task/activation_node.hpp"
#include "task/route.hpp"

namespace takt::detail {

class NamedState;

/// A named thread's main or local queue, as its consumer and its waiters see it. `NamedRoute` adds
/// the producers' side.
class NamedQueue : public OrderedQueue {
 public:
  [[nodiscard]] NamedState& named() const noexcept { return *named_; }
  [[nodiscard]] CommandQueue& commands() noexcept { return commands_; }
  [[nodiscard]] const CommandQueue& commands() const noexcept { return commands_; }
  [[nodiscard]] ActivationList& running() noexcept override { return running_; }

 protected:
  /// `heap` is the caller's.
  NamedQueue(NamedState& named, Heap& heap)
      : OrderedQueue(Kind::named, make_pooled<Node>(heap, Job::Kind::queue)), named_(&named) {}
  ~NamedQueue() { node().release(nullptr); }

 private:
  NamedState* named_;
  CommandQueue commands_;
  ActivationList running_;
};

}  // namespace takt::detail
