#include "runtime/crew.hpp"

#include <utility>
#include <vector>

#include "runtime/probe.hpp"
#include "runtime/submit.hpp"
#include "takt/after.hpp"

namespace takt::detail {

void Crew::Member::notify(Context& context) noexcept {
  {
    const std::lock_guard lock{crew_->lock_};
    crew_->members_.remove(*this);
    if (status_of(task_) == Status::failed) {
      Outcome& outcome = crew_->outcome_;
      std::exception_ptr& first = role_ == Role::posted ? outcome.escaped : outcome.failure;
      if (!first) first = node_of(task_)->error();
    }
  }
  record_link(context, Mark::part, cause_ != nullptr ? static_cast<Job&>(*cause_) : crew_->node(),
              *node_of(task_));
  crew_->note(status_of(task_));
  if (cause_ != nullptr) crew_->member_ended(context, *cause_, status_of(task_));
  task_ = {};  // its result is gone before the crew's waiter returns
  crew_->subtract(context, 1);
}

TAKT_SLOW_PATH void Crew::begin(Context& context) noexcept {
  add(context);
  start(context);
  retire(context);
  settle(context);
}

Crew::Member& Crew::prepare_member(Context& context, const Task<>& task, Role role, Piece* cause) {
  auto& member = make_resident<Member>(context, Job::Kind::follower, {}, NodeList::of(after(task)),
                                       0, *this, task, role, cause);
  add(context);
  return member;
}

void Crew::add_member(Context& context, Member& member) noexcept {
  {
    const std::lock_guard lock{lock_};
    members_.add(member);
  }
  alert();  // no fence: a waiter sets its watch before it takes the same lock
  if (member.role() != Role::child && is_cancelled()) cancel_node(context, *node_of(member.task()));
  submit(context, member.node());
}

void Crew::submit_member(Context& context, Admission admission, Node& node, Role role,
                         Piece* cause) {
  copy_handle(node);
  const auto task = Access::adopt<Task<>>(&node);
  OnExit undo{[&] {
    submit_if(context, Admission::refused, node);
    node.drop_handle(&context.heap);
  }};
  Member& member = prepare_member(context, task, role, cause);
  undo.dismiss();
  submit_if(context, role != Role::child && is_cancelled() ? Admission::refused : admission, node);
  add_member(context, member);
}

// Cancelling runs the user's destructors, so not under the lock.
void Crew::cancel_members(Context& context) noexcept {
  std::vector<Task<>> tasks;
  visit_members([&tasks](Member& member) {
    if (member.role() != Role::child) tasks.push_back(member.task());
    return true;
  });
  for (const Task<>& task : tasks) cancel_node(context, *node_of(task));
}

TAKT_SLOW_PATH void Crew::note(Status status) noexcept {
  if (status == Status::done) return;
  const std::lock_guard lock{lock_};
  if (outcome_.status != Status::failed) outcome_.status = status;
  eventful_.store(true, seq_cst);
}

TAKT_SLOW_PATH void Crew::note(const std::exception_ptr& escaped) noexcept {
  const std::lock_guard lock{lock_};
  outcome_.status = Status::failed;
  if (!outcome_.escaped) outcome_.escaped = escaped;
  eventful_.store(true, seq_cst);
}

Crew::Outcome Crew::take_outcome() noexcept {
  if (!eventful_.load(seq_cst)) return {};
  const std::lock_guard lock{lock_};
  eventful_.store(false, seq_cst);
  return std::exchange(outcome_, {});
}

TAKT_SLOW_PATH void Crew::subtract(Context& context, std::size_t parts) noexcept {
  if (parts_.fetch_sub(parts, seq_cst) != parts) return;
  finished(context);
  node_->release(&context.heap);
}

void Crew::finished(Context& context) noexcept {
  Status status = Status::done;
  {
    Outcome outcome = take_outcome();
    status = outcome.status;
    if (status != Status::done) destroy_result();
    node_->discard_body();
    if (status == Status::failed) {
      node_->set_error(std::move(outcome.escaped ? outcome.escaped : outcome.failure));
    }
  }
  end_node(context, *node_, status);
}

}  // namespace takt::detail
