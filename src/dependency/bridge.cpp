#include "dependency/bridge.hpp"

#include <utility>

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

class Bridge final : public Continuation {
 public:
  Bridge(Node& node, Task<> task, Event event) noexcept
      : node_(&node), task_(std::move(task)), event_(std::move(event)) {}

  [[nodiscard]] Node& node() const noexcept { return *node_; }
  void notify(Context& /*context*/) noexcept override { mirror(*node_of(task_), *node_of(event_)); }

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
                                                 &task, 0, handle, event);
    submit(*visit.context(), bridge.node());
  }
  copy_handle(*node_of(event));
  return node_of(event);
}

}  // namespace takt::detail
