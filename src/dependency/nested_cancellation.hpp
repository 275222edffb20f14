#pragma once

#include <utility>

#include "base/tuning.hpp"
#include "task/node.hpp"
#include "thread/context.hpp"

namespace takt::detail {

/// A cancellation that may lead to another, and so on for any length: a dependant's callable holds
/// the last copy of another event, or a coroutine awaits a coroutine. It lives in the payload of
/// its node, and is used once.
class NestedCancellation {
 public:
  using Cancel = void (*)(Context&, Node&) noexcept;

  /// Calls `cancel` on `node`. Beyond some depth, that is left to a loop in a call lower on the
  /// stack. The caller has a reference.
  void run(Context& context, Node& node, Cancel cancel) noexcept {
    SchedulingState& own = context.scheduling;
    node.retain();
    node_ = &node;
    cancel_ = cancel;
    next_ = std::exchange(own.put_off_cancellations, this);
    if (own.cancellation_depth == tuning::deepest_cancellation) return;
    ++own.cancellation_depth;
    while (const NestedCancellation* const next = own.put_off_cancellations) {
      own.put_off_cancellations = next->next_;
      Node& subject = *next->node_;
      next->cancel_(context, subject);
      subject.release(&context.heap);
    }
    --own.cancellation_depth;
  }

 private:
  Node* node_ = nullptr;
  Cancel cancel_ = nullptr;
  NestedCancellation* next_ = nullptr;
};

}  // namespace takt::detail
