#include "wait/wait.hpp"

#include <optional>

#include "base/errors.hpp"
#include "core/activation.hpp"
#include "core/entry_scope.hpp"
#include "core/probe.hpp"
#include "core/spin.hpp"
#include "core/stack.hpp"
#include "dependency/group.hpp"
#include "exec/execute.hpp"
#include "exec/trimmer.hpp"
#include "wait/needed_work.hpp"
#include "wait/wait_loop.hpp"

namespace takt::detail {
namespace {

// Shows the threads that need the calling task what that task is waiting for.
class [[nodiscard]] PublishedWait {
 public:
  PublishedWait(Context& context, Node& goal, const WaitOptions& options) : context_(context) {
    // Outside any task, only a named thread can hold anybody up.
    if (context.activation == nullptr && context.identity.named.load(relaxed) == nullptr) return;
    activation_ = &Activation::publish(context);
    outer_ = show(
        {.goal = &goal,
         .is_timed = options.deadline != os::never,
         .in_destructor = options.in_destructor,
         .waiter = context.activation != nullptr ? context.activation->task_label() : Label{}});
  }
  ~PublishedWait() {
    if (activation_ != nullptr) show(outer_);
  }
  PublishedWait(const PublishedWait&) = delete;
  PublishedWait& operator=(const PublishedWait&) = delete;

 private:
  // One activation can be in two waits, if the first destroys a callable whose destructor waits.
  ActivationNode::CurrentWait show(ActivationNode::CurrentWait wait) noexcept {
    wait.number = ++context_.waiting.waits_begun;
    const ActivationNode::CurrentWait before = activation_->exchange_wait(wait);
    if (wait.goal != nullptr) notify_any_waiters(*activation_);
    return before;
  }

  Context& context_;
  ActivationNode* activation_ = nullptr;
  ActivationNode::CurrentWait outer_;
};

TAKT_SLOW_PATH WaitEnd wait_until(Context& context, Node& goal, FunctionRef<bool()> is_reached,
                                  const WaitOptions& options) {
  const PublishedWait published{context, goal, options};
  return WaitLoop{context, goal, nullptr, is_reached, options}.run();
}

// Most waits are for a task that nobody has started. Running that at once needs no search, and
// nothing need be published, as other threads find the task above the waiter on its stack.
bool run_at_once(Context& context, Node& node, const WaitOptions& options) {
  if (node.kind() != Job::Kind::task || node.state().load().phase() != Phase::ready ||
      options.deadline != os::never || options.serves_all_of != nullptr ||
      stack_room(context) != StackRoom::ample) {
    return false;
  }
  const InheritedPriority priority{context};
  return claim_and_run(context, node) && node.status() != Status::pending;
}

}  // namespace

Status wait_for_task(Node& node, const WaitOptions& options) {
  if (const Status status = node.status(); status != Status::pending) return status;
  const HandleScope scope{node};
  WaitEnd end = WaitEnd::gave_up;
  if (Context* const context = scope.context()) {
    const Probe probe{*context, Mark::wait_began, &node};
    context->runtime.services().trimmer->trim_if_overdue(*context);
    const auto has_ended = [&node] { return node.status() != Status::pending; };
    end = run_at_once(*context, node, options) ? WaitEnd::reached
                                               : wait_until(*context, node, has_ended, options);
  }
  const Status status = node.status();
  return status == Status::pending && end == WaitEnd::gave_up ? Status::cancelled : status;
}

WaitEnd wait_for_group(Context& context, Group& group, const WaitOptions& options) {
  const Probe probe{context, Mark::wait_began, &group.node()};
  context.runtime.services().trimmer->trim_if_overdue(context);
  return wait_until(context, group.node(), [&group] { return group.is_idle(); }, options);
}

void wait_for_helpers(Context& context, ForkJob& fork, unsigned patience,
                      FunctionRef<bool()> done) noexcept {
  if (done()) return;
  const Probe probe{context, Mark::wait_began, &fork};
  Spin spin{context, Spin::For::helpers};
  while (spin.spins() < patience && spin.pause()) {
    if (done()) return;
  }
  const EntryScope entry{context};
  // The helpers use the caller's stack, so it cannot leave them, even without memory for a search.
  while (!done() && guarded([&] { WaitLoop{context, fork.origin(), &fork, done, {}}.run(); }))
    os::yield_to_any_priority();
}

}  // namespace takt::detail
