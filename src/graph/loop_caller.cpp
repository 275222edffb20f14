#include "graph/loop_caller.hpp"

#include "base/errors.hpp"
#include "wait/wait.hpp"

namespace takt::detail {

Task<> take_children(Context& context, Activation& activation) noexcept {
  ChildrenEdge* const tail = activation.take_children();
  if (tail == nullptr) return {};
  auto children = Access::adopt<Task<>>(tail->edge.prerequisite.load(relaxed));
  free_pooled(&context.heap, *tail);
  return children;
}

TAKT_SLOW_PATH void LoopCaller::fail(const LoopNode& loop,
                                     const std::exception_ptr& error) const noexcept {
  run.note(error);
  loop.band->stop(loop);
}

TAKT_SLOW_PATH void LoopCaller::await_children(const LoopNode& loop) const noexcept {
  const Task<> children = take_children(context, activation);
  Status status = Status::failed;
  std::exception_ptr error = guarded([&] { status = wait_for_task(*node_of(children), {}); });
  if (!error && status == Status::failed) error = node_of(children)->error();
  if (error) run.note(error);
  if (status != Status::done) loop.band->stop(loop);
}

}  // namespace takt::detail
