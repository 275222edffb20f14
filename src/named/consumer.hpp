#pragma once

// What a thread holds while it takes tasks from a named thread's queues.

#include <utility>

#include "named/named_state.hpp"
#include "thread/context.hpp"

namespace takt::detail {

/// The right to take tasks from the queues, if that was free or this thread had it already.
class [[nodiscard]] ConsumerLock {
 public:
  ConsumerLock(Context& context, NamedState& named) noexcept
      : context_(context),
        named_(named),
        is_nested_(named.consumer().holder() == &context),
        is_held_(is_nested_ || named.consumer().try_lock(&context)) {}

  ~ConsumerLock() {
    if (is_held_ && !is_nested_ && named_.consumer().unlock(&context_)) named_.recheck_work();
  }
  ConsumerLock(const ConsumerLock&) = delete;
  ConsumerLock& operator=(const ConsumerLock&) = delete;

  [[nodiscard]] bool is_held() const noexcept { return is_held_; }
  [[nodiscard]] bool is_nested() const noexcept { return is_nested_; }

 private:
  Context& context_;
  NamedState& named_;
  bool is_nested_;
  bool is_held_;
};

/// Marks a queue as having a task on this thread's stack.
class [[nodiscard]] InsideQueue {
 public:
  InsideQueue(Context& context, NamedQueue& queue) noexcept
      : context_(context),
        queue_(queue),
        outer_(std::exchange(context.scheduling.serving, &queue.named())),
        outer_command_(context.trace.current_command.get()) {
    queue.commands().set_entered(true);
  }
  ~InsideQueue() {
    queue_.commands().set_entered(false);
    context_.scheduling.serving = outer_;
    context_.trace.current_command.set(outer_command_);
  }
  InsideQueue(const InsideQueue&) = delete;
  InsideQueue& operator=(const InsideQueue&) = delete;

 private:
  Context& context_;
  NamedQueue& queue_;
  NamedState* outer_;
  CurrentCommand::Description outer_command_;
};

}  // namespace takt::detail
