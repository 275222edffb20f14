#include "dependency/group.hpp"

#include <utility>
#include <vector>

#include "base/errors.hpp"
#include "core/disposal.hpp"
#include "core/entry_scope.hpp"
#include "core/probe.hpp"
#include "dependency/needs.hpp"
#include "dependency/submit.hpp"
#include "takt/after.hpp"

namespace takt::detail {

namespace {

void cancel_in_its_scheduler(Context& context, Node& task) noexcept {
  if (&Arena::of(&task) == &context.runtime.arena()) return cancel_node(context, task);
  // Without a context there, it is left to run.
  static_cast<void>(guarded([&task] {
    if (const HandleScope visit{task}; visit.context() != nullptr)
      cancel_node(*visit.context(), task);
  }));
}

}  // namespace

Group::Member::Member(Node& node, Group& group, Node& task, Role role, RawJob* cause) noexcept
    : node_(&node), group_(&group), task_(&task), cause_(cause), role_(role) {
  task.retain();
}

void Group::Member::notify(Context& context, detail::Outcome outcome) noexcept {
  bool was_last = false;
  {
    const std::lock_guard lock{group_->lock_};
    group_->members_.remove(*this);
    was_last = group_->members_.newest() == nullptr;
    Outcome& all = group_->outcome_;
    std::exception_ptr& first = role_ == Role::posted ? all.escaped : all.failure;
    if (!first) first = outcome.error;
  }
  record_link(context, Mark::part, cause_ != nullptr ? static_cast<Job&>(*cause_) : group_->node(),
              *task_);
  group_->note(outcome.status);
  if (cause_ != nullptr) group_->member_ended(context, *cause_, outcome.status);
  {
    const Disposal disposal{context, &group_->node()};
    outcome.error = nullptr;  // it is gone before the group's waiter returns
  }
  task_->release(&context.heap);
  if (was_last && group_->is_held_up_outside()) notify_any_waiters(group_->node());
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
  const Job::Kind kind = role == Role::followed ? Job::Kind::continuation : Job::Kind::member;
  auto& member = make_with_payload<Member>(context, kind, {}, NodeList::of(after(task)), 0, *this,
                                           *node_of(task), role, cause);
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
  if (member.is_cancelled_with_group() && is_cancelled())
    cancel_in_its_scheduler(context, member.task());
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
  submit_if(context,
            member.is_cancelled_with_group() && is_cancelled() ? Admission::refused : admission,
            node);
  add_member(context, member);
}

// Cancelling runs the user's destructors, so not under the lock. The oldest are the next to start.
void Group::cancel_members(Context& context) noexcept {
  std::vector<NodeRef> tasks;
  visit_members([&tasks](Member& member) {
    if (member.is_cancelled_with_group()) tasks.push_back(retain(member.task()));
    return true;
  });
  for (; !tasks.empty(); tasks.pop_back()) cancel_in_its_scheduler(context, *tasks.back());
}

void Group::for_each_member(FunctionRef<void(Node&)> visit) {
  visit_members([visit](Member& member) { return visit(member.task()), true; });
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
