#include "flow/unwanted.hpp"

#include <cstdint>
#include <unordered_map>
#include <utility>
#include <vector>

#include "base/errors.hpp"
#include "core/entry_scope.hpp"
#include "dependency/bodies.hpp"
#include "dependency/complete.hpp"
#include "dependency/group.hpp"
#include "dependency/needs.hpp"

namespace takt::detail {
namespace {

// A promise has a handle to its own task, and a graph to its run.
std::uint32_t handles_of_owner(Node& task) noexcept {
  const bool has_owner = task.kind() == Job::Kind::promise ||
                         (task.kind() == Job::Kind::group_task && Group::of(task).has_owner());
  return has_owner ? 1 : 0;
}

class UnwantedTasks {
 public:
  UnwantedTasks(Context& context, UnwantedHandles& handles) noexcept
      : context_(context), handles_(handles) {}

  void cancel_from(Node& first) {
    consider(first);
    while (!branches_.empty()) {
      const NodeRef next = std::move(branches_.back());
      branches_.pop_back();
      consider(*next);
    }
  }

 private:
  void consider(Node& task) {
    if (task.kind() == Job::Kind::event) return;  // the coroutine does not wait for one
    bool is_doomed = false;
    {
      const NodeLock lock{task};
      const State state = lock.state();
      if (state.has_ended() || is_wanted(task, state)) return;
      is_doomed = state.phase() == Phase::blocked && !is_combination(task);
      if (is_doomed) task.state().revise(state, state.with_upstream_failed());
    }
    if (is_doomed) return cancel_after_bodies(context_, task);
    if (!is_combination(task)) return cancel_node(context_, task);
    if (combinations_.try_emplace(&task, retain(task)).second)
      for_each_prerequisite(task, [this](Node& branch) { branches_.push_back(retain(branch)); });
  }

  // Needs the task's lock. The handles come first, as a dependant is linked before its launcher
  // drops the handle.
  bool is_wanted(Node& task, State state) const noexcept {
    if (state.handles() > handles_of_owner(task) + handles_.count(task)) return true;
    for (const Edge* edge = task.successors().newest(); edge != nullptr; edge = edge->next) {
      if (wants_its_prerequisites(*edge->successor)) return true;
    }
    return false;
  }

  bool wants_its_prerequisites(Node& dependant) const noexcept {
    const State state = dependant.state().load();
    // A bridge that wants the task has a handle as well.
    if (!state.awaits_edges() || dependant.kind() == Job::Kind::continuation) return false;
    if (dependant.kind() == Job::Kind::resumption) return !state.is_asked_to_stop();
    return !combinations_.contains(&dependant);
  }

  Context& context_;
  UnwantedHandles& handles_;
  std::unordered_map<const Node*, NodeRef> combinations_;  // that nothing wants
  std::vector<NodeRef> branches_;                          // of those, yet to be considered
};

}  // namespace

void cancel_if_unwanted(Node& task, UnwantedHandles& unwanted) noexcept {
  static_cast<void>(guarded([&] {
    if (const HandleScope visit{task}; visit.context() != nullptr)
      UnwantedTasks{*visit.context(), unwanted}.cancel_from(task);
  }));
}

}  // namespace takt::detail
