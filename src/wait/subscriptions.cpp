#include "wait/subscriptions.hpp"

#include <utility>

namespace takt::detail {
namespace {

bool was_cancelled_while_blocked(Node& node) noexcept {
  const State state = node.state().load();
  return state.has_ended() && state.pending() != 0 && node.kind() != Job::Kind::first_of;
}

}  // namespace

Subscriptions::Subscriptions(Context& context, Subgoals& subgoals) noexcept
    : context_(context),
      subgoals_(subgoals),
      outer_(std::exchange(context.waiting.innermost, this)),
      number_(++context.waiting.waits_begun) {}

Subscriptions::~Subscriptions() {
  forget_all();
  if (spare_ != nullptr) free_pooled(&context_.heap, *spare_);
  context_.waiting.innermost = outer_;
}

bool Subscriptions::subscribe(Node& node, SubgoalId subgoal, bool wants_end) {
  if (spare_ == nullptr) spare_ = &make_pooled<Waiter>(context_.heap);
  const Waiter::Owner owner{number_, subgoal.index, subgoal.generation};
  const Waiter::Owner goal{number_, 0, 0};  // what the goal needs, no subgoal has to look at
  const NodeLock lock{node};
  Waiter* own = nullptr;
  for (Waiter* at = node.waiters(); at != nullptr; at = at->next) {
    if (at->context != &context_) continue;
    if (at->owner == owner || at->owner == goal) return false;
    if (is_abandoned(*at)) own = at;  // so that polling does not pile them up
  }
  if (own == nullptr) {
    own = std::exchange(spare_, nullptr);
    own->next = std::exchange(node.waiters(), own);
  }
  *own = {own->next, &context_, owner, &node, wants_end};
  return true;
}

void Subscriptions::collect() noexcept {
  if (context_.waiting.inbox.empty()) return;
  for (Waiter* rest = reversed(context_.waiting.inbox.take()); rest != nullptr;) {
    Waiter& waiter = *std::exchange(rest, rest->next);
    if (Subscriptions* const wait = of_wait(waiter.owner.wait)) {
      waiter.next = std::exchange(wait->notices_, &waiter);
      if (was_cancelled_while_blocked(*waiter.node)) ++wait->cancellations_;
    } else {
      waiter.node->release(&context_.heap);
      free_pooled(&context_.heap, waiter);
    }
  }
}

Subscriptions::Notice Subscriptions::next_notice() noexcept {
  if (notices_ == nullptr) return {};
  Waiter& waiter = *std::exchange(notices_, notices_->next);
  Notice notice{NodeRef{waiter.node}, {waiter.owner.subgoal, waiter.owner.generation}};
  free_pooled(&context_.heap, waiter);
  return notice;
}

void Subscriptions::forget_all() noexcept {
  number_ = ++context_.waiting.waits_begun;
  collect();
  while (next_notice().node != nullptr) {
  }
  cancellations_ = 0;
}

Subscriptions* Subscriptions::of_wait(std::uint64_t number) const noexcept {
  Subscriptions* wait = context_.waiting.innermost;
  while (wait != nullptr && wait->number_ > number) wait = wait->outer_;
  return wait != nullptr && wait->number_ == number ? wait : nullptr;
}

bool Subscriptions::is_abandoned(const Waiter& waiter) const noexcept {
  const Subscriptions* const wait = of_wait(waiter.owner.wait);
  return wait == nullptr ||
         !wait->subgoals_.is_known({waiter.owner.subgoal, waiter.owner.generation});
}

}  // namespace takt::detail
