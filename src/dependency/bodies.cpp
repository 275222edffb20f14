#include "dependency/bodies.hpp"

#include <cstddef>
#include <span>
#include <unordered_set>
#include <utility>
#include <vector>

#include "base/errors.hpp"
#include "core/runtime.hpp"
#include "dependency/complete.hpp"
#include "dependency/events.hpp"
#include "dependency/needs.hpp"
#include "dependency/when_ended.hpp"
#include "takt/detail/function_ref.hpp"
#include "task/payload.hpp"

namespace takt::detail {
namespace {

// For a task that is not a combination.
bool is_pending_body(Node& task) noexcept {
  return task.status() == Status::pending &&
         (task.kind() != Job::Kind::event || Payload<Events::Entry>::of(task).stands_for_body());
}

// Looks for a pending body among the prerequisites of `node`, through combinations of any depth.
// `on_found` gets the edge from that body and the edge's successor, under the successor's lock.
// True if there is one, or if there is no memory to find out.
bool find_pending_body(Node& node, FunctionRef<void(Edge&, Node&)> on_found) noexcept {
  std::unordered_set<Node*> seen;  // each with a reference
  std::vector<Node*> unread;
  const auto read = [&](Node& successor) {
    const NodeLock lock{successor};
    if (lock.state().phase() != Phase::blocked) return false;
    const std::span<Edge> edges = successor.edges();
    for (std::size_t left = edges.size(); left != 0; --left) {
      Edge& edge = edges[left - 1];                        // the last one tends to end last
      Node* const task = edge.prerequisite.load(acquire);  // pairs with `clear` in complete.cpp
      if (task == nullptr) continue;
      if (is_combination(*task)) {
        if (!seen.insert(task).second) continue;
        task->retain();
        unread.push_back(task);
      } else if (is_pending_body(*task)) {
        on_found(edge, successor);
        return true;
      }
    }
    return false;
  };
  bool found = false;
  const std::exception_ptr error = guarded([&] {
    found = read(node);
    while (!found && !unread.empty()) {
      Node& next = *unread.back();
      unread.pop_back();
      found = read(next);
    }
  });
  for (Node* task : seen) task->release(nullptr);
  return found || error;
}

}  // namespace

bool has_pending_body(Node& task) noexcept {
  return is_combination(task) ? find_pending_body(task, [](Edge&, Node&) {})
                              : is_pending_body(task);
}

// It follows one body at a time, and looks again when that one has ended.
void cancel_after_bodies(Context& context, Node& task) noexcept {
  const auto follow = [&](Edge& from_body, Node& successor) {
    auto look_again = [own = retain(task)](Context& ender) { cancel_after_bodies(ender, *own); };
    Node& callback = make_end_callback(context, successor, std::move(look_again));
    OnExit undo{[&] {
      callback.discard_body();
      context.heap.free(reinterpret_cast<std::byte*>(&callback));
    }};
    Edge& observer = callback.edges().front();
    observer.prerequisite.store(nullptr, relaxed);  // published by the mutex in `add`
    context.runtime.edge_observers().add(from_body, observer);
    undo.dismiss();
    static_cast<void>(successor.state().ask_to_stop());
  };
  if (!find_pending_body(task, follow)) cancel_node(context, task);
}

}  // namespace takt::detail
