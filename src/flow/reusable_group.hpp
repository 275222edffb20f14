#pragma once

#include "dependency/group.hpp"
#include "takt/executor.hpp"
#include "task/route.hpp"
#include "wait/wait.hpp"

namespace takt::detail {

/// A group behind an executor, which is idle and busy by turns: a group or a pipe.
class ReusableGroup : public Group, public Route {
 public:
  static ReusableGroup& of(Executor& executor) noexcept {
    return static_cast<ReusableGroup&>(Access::route(executor));
  }

  void dispose() noexcept {}

  /// Waits until it is idle, and leaves it as new.
  Outcome wait(const WaitOptions& options = {});
  /// For the executor's destructor.
  void wait_and_release() noexcept;

 protected:
  ReusableGroup(Node& node, Runtime& runtime) noexcept : Group(node), Route(runtime) {}
  ~ReusableGroup() = default;

  void finished(Context& /*context*/) noexcept override { notify_any_waiters(node()); }

  /// What `Route::launch` returns for a node that has one handle.
  static Node* handle_if(Context& context, bool wanted, Node& node) noexcept {
    if (!wanted) node.drop_handle(&context.heap);
    return wanted ? &node : nullptr;
  }
};

}  // namespace takt::detail
