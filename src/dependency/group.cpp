#include "dependency/group.hpp"

#include <utility>
#include <vector>

#include "core/disposal.hpp"
#include "core/probe.hpp"
#include "dependency/submit.hpp"
#include "takt/after.hpp"

namespace takt::detail {

void Group::Member::notify(Context& context) noexcept {
  {
    const std::lock_guard lock{group_->lock_};
    group_->members_.remove(*this);
    if (status_of(task_) == Status::failed) {
      Outcome& outcome = group_->outcome_;
      std::exception_ptr& first = role_ == Role::posted ? outcome.escaped : outcome.failure;
      if (!first) first = node_of(task_)->error();
    }
  }
  record_link(context, Mark::part, cause_ != nullptr ? static_cast<Job&>(*cause_) : group_->node(),
              *node_of(task_));
  group_->note(status_of(task_));
  if (cause_ != nullptr) group_->member_ended(context, *cause_, status_of(task_));
  {
    const Disposal disposal{context, &group_->node()};
    task_ = {};  // its result is gone before the group's waiter returns
  }
  group_->subtract(context, 1);
}

TAKT_SLOW_PATH void Group::begin(Context& context) noexcept {
  add(context);
  start(context);
  retire(context);
  context.flush_decrements();
}

Group::Member& Group::prepare_member(Context& context, const Task<>& task, Role role,
                                     RawJob* cause) {
  auto& member = make_with_payload<Member>(context, Job::Kind::continuation, {},
                                           NodeList::of(after(task)), 0, *this, task, role, cause);
  add(context);
  members_prepared_.fetch_add(1, seq_cst);
  return member;
}

void Group::add_member(Context& context, Member& member) noexcept {
  {
    const std::lock_guard lock{lock_};
    members_.add(member);
    ++members_added_;
  }
  notify_any_waiters(node());  // no fence: a waiter subscribes before it takes the same lock
  if (member.role() != Role::child && is_cancelled()) cancel_node(context, *node_of(member.task()));
  submit(context, member.node());
}

void Group::submit_member(Context& context, Admission admission, Node& node, Role role,
                          RawJob* cause) {
  copy_handle(node);
  const auto task = Access::adopt<Task<>>(&node);
  OnExit undo{[&] {
    submit_if(context, Admission::refused, node);
    node.drop_handle(&context.heap);
  }};
  Member& member = prepare_member(context, task, role, cause);
  undo.dismiss();
  const Disposal disposal{context, &this->node()};  // a task that is cancelled at once ends in here
  submit_if(context, role != Role::child && is_cancelled() ? Admission::refused : admission, node);
  add_member(context, member);
}

// Cancelling runs the user's destructors, so not under the lock.
void Group::cancel_members(Context& context) noexcept {
  std::vector<Task<>> tasks;
  visit_members([&tasks](Member& member) {
    if (member.role() != Role::child) tasks.push_back(member.task());
    return true;
  });
  for (const Task<>& task : tasks) cancel_node(context, *node_of(task));
}

TAKT_SLOW_PATH void Group::note(Status status) noexcept {
  if (status == Status::done) return;
  const std::lock_guard lock{lock_};
  if (outcome_.status != Status::failed) outcome_.status = status;
  eventful_.store(true, seq_cst);
}

TAKT_SLOW_PATH void Group::note(const std::exception_ptr& escaped) noexcept {
  const std::lock_guard lock{lock_};
  outcome_.status = Status::failed;
  if (!outcome_.escaped) outcome_.escaped = escaped;
  eventful_.store(true, seq_cst);
}

Group::Outcome Group::take_outcome() noexcept {
  if (!eventful_.load(seq_cst)) return {};
  const std::lock_guard lock{lock_};
  eventful_.store(false, seq_cst);
  return std::exchange(outcome_, {});
}

TAKT_SLOW_PATH void Group::subtract(Context& context, std::size_t parts) noexcept {
  if (parts_.fetch_sub(parts, seq_cst) != parts) return;
  index_.clear_if(context, [this] { return is_idle(); });
  finished(context);
  node().release(&context.heap);
}

void Group::finished(Context& context) noexcept {
  Status status = Status::done;
  {
    Outcome outcome = take_outcome();
    status = outcome.status;
    if (status != Status::done) destroy_result();
    node().discard_body();
    if (status == Status::failed) {
      node().set_error(std::move(outcome.escaped ? outcome.escaped : outcome.failure));
    }
  }
  end_node(context, node(), status);
}

}  // namespace takt::detail
