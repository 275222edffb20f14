#include "flow/own_task.hpp"

#include "core/activation.hpp"
#include "core/disposal.hpp"

namespace takt::detail {
namespace {

// The activations below a fork's origin cannot return, or change, until the fork has.
// NOLINTNEXTLINE(misc-no-recursion): as deep as the forks are nested
bool is_on_stack(const Activation* top, const Node& node) noexcept {
  for (const Activation* at = top; at != nullptr; at = at->below()) {
    if (&at->job() == &node || (at->group() != nullptr && &at->group()->node() == &node) ||
        (at->queue() != nullptr && &at->queue()->node() == &node)) {
      return true;
    }
    if (at == top && at->task() != at && is_on_stack(at->task(), node)) return true;
  }
  return false;
}

bool holds_up(const Context& context, const Node& node) noexcept {
  for (const Disposal* at = context.scheduling.disposal; at != nullptr; at = at->outer()) {
    if (at->owner() == &node) return true;
  }
  return is_on_stack(context.activation, node);
}

}  // namespace

bool is_inside_task_of(const Context& context, Group& group) noexcept {
  if (context.activation == nullptr && context.scheduling.disposal == nullptr) return false;
  bool found = holds_up(context, group.node());
  group.visit_members([&](Group::Member& member) {
    Node& task = *node_of(member.task());
    found = found || (task.state().load().has_started() && holds_up(context, task));
    return !found;
  });
  return found;
}

}  // namespace takt::detail
