#include "dependency/bridge.hpp"

#include <utility>

#include "base/errors.hpp"
#include "base/tuning.hpp"
#include "core/entry_scope.hpp"
#include "core/runtime.hpp"
#include "dependency/bodies.hpp"
#include "dependency/complete.hpp"
#include "dependency/events.hpp"
#include "dependency/link.hpp"
#include "takt/after.hpp"
#include "takt/event.hpp"
#include "task/payload.hpp"

namespace takt::detail {
namespace {

// Ends `event` as `task` has ended.
void mirror(Node& task, Node& event) {
  const HandleScope visit{event};
  if (visit.context() == nullptr) return;
  if (task.status() == Status::done) return trigger_event(*visit.context(), event);
  if (!event.state().claim(Phase::blocked)) return;
  end_unstarted(*visit.context(), event, task.status() == Status::failed ? task.error() : nullptr);
}

}  // namespace

/// An event that has yet to be ended as `task` was. A call of `cross` lower on the stack does that.
struct PutOffBridge {
  PutOffBridge* next;
  Task<> task;
  Event event;
};

namespace {

// Ending the event may end a task that another bridge follows, and so on for any length. Beyond
// some depth, the rest is left to a loop in the deepest call.
void cross(Context& context, const Task<>& task, const Event& event) noexcept {
  SchedulingState& own = context.scheduling;
  if (own.bridge_depth >= tuning::deepest_bridge_crossing && !guarded([&] {
        own.put_off_bridges =
            &make_pooled<PutOffBridge>(context.heap, own.put_off_bridges, task, event);
      })) {
    return;
  }
  ++own.bridge_depth;
  mirror(*node_of(task), *node_of(event));
  while (PutOffBridge* const next = own.put_off_bridges) {
    own.put_off_bridges = next->next;
    mirror(*node_of(next->task), *node_of(next->event));
    free_pooled(&context.heap, *next);
  }
  --own.bridge_depth;
}

class Bridge final : public Continuation {
 public:
  Bridge(Node& node, Task<> task, Event event) noexcept
      : node_(&node), task_(std::move(task)), event_(std::move(event)) {}

  [[nodiscard]] Node& node() const noexcept { return *node_; }
  void notify(Context& context, Outcome /*outcome*/) noexcept override {
    cross(context, task_, event_);
  }

 private:
  Node* node_;
  Task<> task_;
  Event event_;
};

}  // namespace

TAKT_SLOW_PATH Node* make_bridge(Context& context, Node& task) {
  const Event event{*context.runtime.services().scheduler, {.name = bridge_name.data()}};
  const HandleScope visit{task};
  if (visit.context() == nullptr) {
    mirror(task, *node_of(event));
  } else {
    Payload<Events::Entry>::of(*node_of(event)).set_stands_for_body(has_pending_body(task));
    copy_handle(task);
    const auto handle = Access::adopt<Task<>>(&task);
    const Bridge& bridge = Payload<Bridge>::make(visit.context()->heap, Job::Kind::continuation, {},
                                                 &task, 1, handle, event);
    Node& source = bridge.node();
    submit(*visit.context(), source);
    Payload<Events::Entry>::of(*node_of(event)).set_source(source);
  }
  copy_handle(*node_of(event));
  return node_of(event);
}

}  // namespace takt::detail
