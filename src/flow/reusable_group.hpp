#pragma once

#include "dependency/group.hpp"
#include "takt/executor.hpp"
#include "task/route.hpp"
#include "wait/wait.hpp"

namespace takt::detail {

/// The group behind a `TaskGroup` or a `Pipe`. It does not end when it falls idle, but can be given
/// more tasks.
class ReusableGroup : public Group, public Route {
 public:
  static ReusableGroup& of(Executor& executor) noexcept {
    return static_cast<ReusableGroup&>(Access::route(executor));
  }

  void dispose() noexcept {}

  /// Waits until it is idle, and leaves it as new.
  Outcome wait(const WaitOptions& options = {});
  /// For the executor's destructor. From one of its own tasks it cannot wait, so the tasks then
  /// keep it until the last has ended.
  void wait_and_release() noexcept;

 protected:
  ReusableGroup(Node& node, Runtime& runtime) noexcept : Group(node), Route(runtime) {}
  ~ReusableGroup() = default;

  void finished(Context& context) noexcept override;

  /// What `Route::launch` returns for a node that has one handle.
  static Node* handle_if(Context& context, bool wanted, Node& node) noexcept {
    if (!wanted) node.drop_handle(&context.heap);
    return wanted ? &node : nullptr;
  }

 private:
  /// If the caller is inside one of its tasks, releases it without waiting, and returns true.
  bool leave_to_own_tasks() noexcept;

  Atomic<bool> is_orphan_{false};  // its executor has gone, so nobody will take its outcome
};

}  // namespace takt::detail
