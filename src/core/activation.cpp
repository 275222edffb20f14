#include "core/activation.hpp"

#include "base/errors.hpp"

namespace takt::detail {
namespace {

// A waiter puts its record on `owner` before it takes the list's lock, so no fence is needed.
void add_to(ActivationList& list, Node& owner, ActivationNode& activation) noexcept {
  activation.join_list(list);
  notify_any_waiters(owner);
}

}  // namespace

ActivationNode& Activation::publish_top_level(Context& context) {
  if (ActivationNode* const known = context.waiting.top_level.load(relaxed)) return *known;
  auto& node = make_pooled<ActivationNode>(context.heap, context, nullptr, nullptr);
  context.waiting.top_level.store(&node, release);  // pairs with `Search::explore_queue`
  return node;
}

// An activation cannot return before those above it, so whoever needs it needs them too. That is
// why all the unpublished ones at the top of the stack are published together.
TAKT_SLOW_PATH ActivationNode& Activation::publish_stack(Context& context) {
  ActivationNode& top_level = publish_top_level(context);
  Activation* const innermost = context.activation;
  if (innermost == nullptr) return top_level;

  Activation* end = innermost;
  OnExit undo{[&] {
    for (Activation* at = innermost; at != end; at = at->below_)
      std::exchange(at->published_, nullptr)->release(&context.heap);
  }};
  for (; end != nullptr && end->published_ == nullptr; end = end->below_)
    end->published_ = &make_pooled<ActivationNode>(context.heap, context, end, end->job_);
  undo.dismiss();

  for (Activation* at = innermost; at != end; at = at->below_) {
    ActivationNode& below = at->below_ != nullptr ? *at->below_->published_ : top_level;
    add_to(below.children(), below, *at->published_);
    at->link_to_owners();
  }
  return *innermost->published_;
}

void Activation::link_to_owners() noexcept {
  if (origin_ != nullptr) add_to(origin_->children(), *origin_, *published_);
  if (group_ != nullptr) add_to(group_->running(), group_->node(), *published_);
  if (queue_ != nullptr) add_to(queue_->running(), queue_->node(), *published_);
  if (Node* const task = node()) {
    task->show_activation(*published_);
    notify_any_waiters(*task);
  }
}

void Activation::show_last_child(Context& context, Node& child) noexcept {
  child.retain();
  if (Node* const earlier = published_->exchange_last_child(&child))
    earlier->release(&context.heap);
  notify_any_waiters(*node());
}

TAKT_SLOW_PATH void Activation::withdraw() noexcept {
  if (Node* const task = node()) task->hide_activation(queue_);
  published_->leave_lists();
  if (published_->has_last_child())
    published_->exchange_last_child(nullptr)->release(&context_->heap);
  published_->release(&context_->heap);
}

TAKT_SLOW_PATH void Activation::call_shown(void (*body)(std::byte*), std::byte* storage) const {
  const Probe probe = show();
  body(storage);
}

}  // namespace takt::detail
