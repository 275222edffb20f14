#include "takt/task.hpp"

#include <string>

#include "base/errors.hpp"
#include "core/entry_scope.hpp"
#include "dependency/complete.hpp"
#include "dependency/group.hpp"
#include "dependency/needs.hpp"
#include "dependency/priority.hpp"
#include "dependency/promises.hpp"
#include "task/titles.hpp"
#include "wait/wait.hpp"

namespace takt {
namespace detail {

std::byte* await_result(Node* node) {
  if (node == nullptr) raise("get() was called on an empty Task, which has no result");
  const Status status = wait_for_task(*node);
  if (status == Status::failed) rethrow_if(node->error());
  if (status != Status::done) raise_cancelled(quoted_ended_node(*node));
  if (node->kind() == Job::Kind::promise) return PromiseState::of(*node).result();
  return node->kind() == Job::Kind::group_task ? Group::of(*node).result() : node->storage();
}

void refuse_shared_result(Node& node) {
  raise("a temporary handle cannot give the result of " + quoted_ended_node(node) +
        ": the result cannot be copied, and another handle can still read it. Keep the handle in a "
        "variable, whose get() or co_await gives a reference");
}

}  // namespace detail

Status Task<>::status() const noexcept {
  // A thread that polls must let the task run.
  if (detail::this_thread.takes_turns && detail::status_of(*this) == Status::pending) [[unlikely]] {
    static_cast<void>(detail::guarded([this] {
      if (const detail::HandleScope visit{*node_}; visit.context() != nullptr)
        visit.context()->yield_point();
    }));
  }
  return detail::status_of(*this);
}

Status Task<>::wait() const {
  return node_ != nullptr ? detail::wait_for_task(*node_) : Status::done;
}

Status Task<>::wait_for(Duration timeout) const {
  if (node_ == nullptr) return Status::done;
  return detail::wait_for_task(*node_,
                               {.deadline = detail::os::Clock::now() + timeout.nanoseconds()});
}

void Task<>::cancel() const {
  if (detail::status_of(*this) != Status::pending) return;
  // This very handle may belong to the callable, or to a waiter that is about to be released.
  const Task task = *this;
  const detail::HandleScope visit{*task.node_};
  if (visit.context() == nullptr) return;
  detail::cancel_node(*visit.context(), *task.node_);
  visit.context()->yield_point();
}

void Task<>::set_priority(Priority priority) const {
  if (node_ == nullptr || detail::has_been_set_to(*node_, priority)) return;
  // Once it has been hurried, the task may run and destroy this very handle.
  const detail::NodeRef task = detail::retain(*node_);
  const detail::HandleScope visit{*task};
  if (visit.context() == nullptr) return;
  detail::set_priority(*visit.context(), *task, priority);
  visit.context()->yield_point();
}

}  // namespace takt
