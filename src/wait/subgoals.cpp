#include "wait/subgoals.hpp"

#include <algorithm>

namespace takt::detail {

Subgoals::Entered Subgoals::enter(SubgoalId parent, Subgoal::Kind kind, Need need, Node& node) {
  const Subgoal::Key key{kind, need, &node, guard_for(parent, kind)};
  const unsigned depth = (*this)[parent].depth + (kind == Subgoal::Kind::wait ? 1 : 0);
  auto found = by_key_.find(key);
  if (found == by_key_.end()) {
    const std::uint32_t index = unused_index();
    found = by_key_.emplace(key, index).first;
    unused_.pop_back();
  } else if (const SubgoalId id{found->second, table_[found->second - 1].generation}; holds(id)) {
    return {id, false};
  }
  Subgoal& subgoal = table_[found->second - 1];
  subgoal.key = key;
  subgoal.reference = retain(node);
  subgoal.depth = depth;
  return {{found->second, ++subgoal.generation}, true};
}

// What is certainly needed cannot lapse before the things that it waits for have ended, so they
// need no guard. Everything else is guarded by the first uncertain step on the way to it. That
// keeps the keys few, even where waits form a cycle.
SubgoalId Subgoals::guard_for(SubgoalId parent, Subgoal::Kind kind) noexcept {
  const Subgoal::Key& key = (*this)[parent].key;
  if (key.need == Need::certain) return kind == Subgoal::Kind::queue_holder ? parent : SubgoalId{};
  return key.guard != SubgoalId{} ? key.guard : parent;
}

// NOLINTNEXTLINE(misc-no-recursion): a guard has no guard of its own
bool Subgoals::has_reason(SubgoalId id) noexcept {
  if (!is_known(id)) return false;
  const Subgoal& subgoal = (*this)[id];
  const Subgoal::Key& key = subgoal.key;
  if (key.guard != SubgoalId{} && !has_reason(key.guard)) return false;
  switch (key.kind) {
    case Subgoal::Kind::wait:
      return static_cast<ActivationNode*>(key.node)->is_in_wait(subgoal.wait_number);
    case Subgoal::Kind::first_of:
      return key.node->state().load().phase() == Phase::blocked;
    case Subgoal::Kind::queue:
      return next_queued(id) != nullptr;
    case Subgoal::Kind::queue_holder:
      return true;
    case Subgoal::Kind::goal:
      break;  // in the table, this marks an unused place
  }
  return false;
}

Node* Subgoals::next_queued(SubgoalId id) noexcept {
  HeapVector<NodeRef>& queued = (*this)[id].queued;
  while (!queued.empty() && queued.back()->state().load().phase() != Phase::in_queue)
    queued.pop_back();
  return queued.empty() ? nullptr : queued.back().get();
}

// When the table is full, the lapsed subgoals make room. It grows only if they were too few, so a
// long wait stays small, and the cost for each subgoal is constant.
std::uint32_t Subgoals::unused_index() {
  if (!unused_.empty()) return unused_.back();
  constexpr std::size_t least = 4;
  unused_.reserve(std::max(least, 2 * table_.size()));
  for (std::uint32_t index = 1; index <= table_.size(); ++index) {
    Subgoal& subgoal = table_[index - 1];
    if (holds({index, subgoal.generation})) continue;
    by_key_.erase(subgoal.key);
    subgoal.key = {};
    subgoal.reference = nullptr;
    subgoal.queued.clear();
    ++subgoal.generation;
    unused_.push_back(index);
  }
  if (2 * unused_.size() <= table_.size()) {
    table_.reserve(std::max(least, 2 * table_.size()));
    for (const std::size_t size = std::max(least, 2 * table_.size()); table_.size() < size;) {
      table_.emplace_back(table_.get_allocator().heap());
      unused_.push_back(static_cast<std::uint32_t>(table_.size()));
    }
  }
  return unused_.back();
}

void Subgoals::clear() noexcept {
  table_.clear();
  by_key_.clear();
  unused_.clear();
}

}  // namespace takt::detail
