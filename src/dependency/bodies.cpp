#include "dependency/bodies.hpp"

#include <unordered_set>
#include <vector>

#include "base/errors.hpp"
#include "dependency/events.hpp"
#include "task/payload.hpp"

namespace takt::detail {
namespace {

// For a task that is not a combination.
bool is_pending_body(Node& task) noexcept {
  return task.status() == Status::pending &&
         (task.kind() != Job::Kind::event || Payload<Events::Entry>::of(task).stands_for_body());
}

}  // namespace

bool has_pending_body(Node& task) noexcept {
  return is_combination(task) ? awaits_pending_body(task) : is_pending_body(task);
}

bool awaits_pending_body(Node& node) noexcept {
  std::unordered_set<Node*> seen;  // each with a reference
  std::vector<Node*> unread;
  bool found = false;
  const auto read = [&](Node& successor) {
    const NodeLock lock{successor};
    if (lock.state().phase() != Phase::blocked) return;
    for (const Edge& edge : successor.edges()) {
      Node* const task = edge.prerequisite.load(relaxed);
      if (task == nullptr) continue;
      if (!is_combination(*task)) {
        found = found || is_pending_body(*task);
      } else if (seen.insert(task).second) {
        task->retain();
        unread.push_back(task);
      }
    }
  };
  const std::exception_ptr error = guarded([&] {
    read(node);
    while (!found && !unread.empty()) {
      Node& next = *unread.back();
      unread.pop_back();
      read(next);
    }
  });
  for (Node* task : seen) task->release(nullptr);
  return found || error;
}

}  // namespace takt::detail
