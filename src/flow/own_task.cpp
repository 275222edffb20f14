#include "flow/own_task.hpp"

#include <utility>

#include "base/errors.hpp"
#include "core/activation.hpp"
#include "core/disposal.hpp"
#include "dependency/needs.hpp"
#include "memory/heap_allocator.hpp"
#include "sync/backoff.hpp"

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

// Whether `node` cannot end before the calling thread has returned from what it is doing.
bool holds_up(const Context& context, const Node& node) noexcept {
  for (const Disposal* at = context.scheduling.disposal; at != nullptr; at = at->outer()) {
    if (at->owner() == &node) return true;
  }
  return is_on_stack(context.activation, node);
}

// The same for the members of `group`, and their prerequisites, children and members in turn.
bool holds_up_members(Context& context, Group& group) {
  HeapMap<Node*, NodeRef> seen{context.heap};
  HeapVector<Node*> unread{context.heap};
  bool found = false;
  const auto look_at = [&](Node& node) {
    found = found || holds_up(context, node);
    const State state = node.state().load();
    const bool needs_others = state.awaits_edges() || Group::in(node, state) != nullptr;
    // A `when_any` may end through another branch.
    if (found || !needs_others || node.kind() == Job::Kind::first_of) return;
    if (seen.try_emplace(&node, retain(node)).second) unread.push_back(&node);
  };
  const auto look_at_member = [&](Group::Member& member) {
    look_at(member.task());
    return !found;
  };
  group.visit_members(look_at_member);
  while (!found && !unread.empty()) {
    Node& node = *unread.back();
    unread.pop_back();
    for_each_prerequisite(node, look_at);
    if (Group* const inner = Group::in(node, node.state().load()))
      inner->visit_members(look_at_member);
  }
  return found;
}

}  // namespace

bool is_inside_task_of(Context& context, Group& group) noexcept {
  if (context.activation == nullptr && context.scheduling.disposal == nullptr) return false;
  if (holds_up(context, group.node())) return true;
  // A task can start, and get here, before the thread that launched it has listed it as a member.
  for (Backoff backoff; group.is_adding_member(); backoff.pause()) context.yield_point();
  bool found = false;
  retry_without_memory([&] { found = holds_up_members(context, group); });
  return found;
}

}  // namespace takt::detail
