#include "takt/this_task.hpp"

#include <mutex>

#include "base/errors.hpp"
#include "core/activation.hpp"
#include "core/blocking.hpp"
#include "core/runtime.hpp"
#include "dependency/group.hpp"
#include "named/pump.hpp"
#include "pool/worker_pool.hpp"
#include "takt/after.hpp"
#include "takt/blocking_scope.hpp"

namespace takt {
namespace detail {
namespace {

Activation* running_task() noexcept {
  const Context* const context = this_thread.present;
  return context != nullptr && context->activation != nullptr ? context->activation->task()
                                                              : nullptr;
}

Group* group_of(const Activation& task) noexcept { return static_cast<Group*>(task.group()); }

// Any thread that helps the task may call this, with its own context.
void add_child(Context& context, Activation& task, const Task<>& child) {
  Group* const group = group_of(task);
  if (task.node() == nullptr && (group == nullptr || !group->collects_children())) {
    // A posted body has no dependants, but its group's waiter is one.
    if (group != nullptr) group->adopt(context, child, Group::Role::child);
    return;
  }
  if (node_of(child) == task.node()) {
    raise(quoted_task(task.job().label()) + " cannot complete after itself");
  }
  Activation::publish(context);
  Activation::Children& children = task.children();
  const std::lock_guard lock{children.lock};
  ChildrenEdge& link =
      children.edge != nullptr ? *children.edge : make_pooled<ChildrenEdge>(context.heap);
  OnExit undo{[&] {
    if (children.edge == nullptr) free_pooled(&context.heap, link);
  }};
  Node* const earlier = link.edge.prerequisite.load(relaxed);
  if (earlier != nullptr) copy_handle(*earlier);
  const auto all = after(Access::adopt<Task<>>(earlier), child);
  link.edge.prerequisite.store(when_all(context.runtime, NodeList::of(all)), relaxed);
  if (earlier != nullptr) drop_handle(*earlier);
  children.edge = &link;
  if (task.node() != nullptr) task.show_last_child(context, *link.edge.prerequisite.load(relaxed));
}

}  // namespace

}  // namespace detail

bool this_task::cancelled() noexcept {
  const detail::Activation* const task = detail::running_task();
  if (task == nullptr) return false;
  detail::this_thread.present->yield_point();
  if (detail::this_thread.present->runtime.is_cancelling()) return true;
  if (task->node() != nullptr) return task->node()->state().load().is_asked_to_stop();
  return task->group() != nullptr && detail::group_of(*task)->is_cancelled();
}

void this_task::complete_after(const Task<>& child) {
  detail::Activation* const task = detail::running_task();
  if (task == nullptr) detail::raise("this_task::complete_after was called outside any task");
  if (detail::node_of(child) != nullptr)
    detail::add_child(*detail::this_thread.present, *task, child);
}

bool this_task::should_yield() noexcept {
  detail::Context* const context = detail::this_thread.present;
  if (context == nullptr || context->activation == nullptr) return false;
  context->yield_point();
  detail::Runtime& runtime = context->runtime;
  if (runtime.is_stopping()) return true;
  const Priority own = context->activation->priority();
  if (own == Priority::background && detail::has_queued_work(*context)) return true;
  const auto is_waiting = [&](Priority priority) {
    return priority < own && detail::StealRing::has_work(context->run_queues, priority);
  };
  const bool has_urgent = runtime.steal_ring().may_have_urgent() && is_waiting(Priority::high);
  if (!has_urgent && !is_waiting(Priority::normal)) return false;
  return !runtime.workers().has_idle_worker();
}

BlockingScope::BlockingScope() noexcept : lender_(detail::ContextTable::home()) {
  detail::begin_blocking();
  if (lender_ == nullptr)
    lender_ = detail::this_thread.present;  // which may be in a seeded schedule
  if (lender_ == nullptr) return;
  lender_->runtime.services().worker_pool->begin_blocking(*lender_, detail::Blocked::outside_takt);
  lender_->runtime.schedule().begin_blocking(lender_->participant);
}

BlockingScope::~BlockingScope() {
  detail::end_blocking();
  if (lender_ == nullptr) return;
  lender_->runtime.schedule().end_blocking(lender_->participant);
  lender_->runtime.services().worker_pool->end_blocking(*lender_);
}

}  // namespace takt
