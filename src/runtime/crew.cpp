#include "runtime/crew.hpp"

#include <utility>

#include "runtime/submit.hpp"
#include "takt/after.hpp"

namespace takt::detail {

void Crew::Member::notify(Context& context) noexcept {
  {
    const std::lock_guard lock{crew_->lock_};
    crew_->members_.remove(*this);
    if (task_.status() == Status::failed) {
      Outcome& outcome = crew_->outcome_;
      std::exception_ptr& first = role_ == Role::posted ? outcome.escaped : outcome.failure;
      if (!first) first = node_of(task_)->error();
    }
  }
  crew_->note(task_.status());
  task_ = {};  // its result is gone before the crew's waiter returns
  crew_->subtract(context, 1);
}

void Crew::begin(Context& context) noexcept {
  add(context);
  start(context);
  retire(context);
  settle(context);
}

Crew::Member& Crew::prepare_member(Context& context, const Task<>& task, Role role) {
  auto& member = make_resident<Member>(context, Job::Kind::observer, {}, NodeList::of(after(task)),
                                       0, *this, task, role);
  add(context);
  return member;
}

void Crew::add_member(Context& context, Member& member) noexcept {
  {
    const std::lock_guard lock{lock_};
    members_.add(member);
  }
  full_fence();
  alert();
  if (member.role() != Role::child && is_cancelled()) cancel_node(context, *node_of(member.task()));
  submit(context, member.node());
}

void Crew::note(Status status) noexcept {
  if (status == Status::done) return;
  const std::lock_guard lock{lock_};
  if (outcome_.status != Status::failed) outcome_.status = status;
  eventful_.store(true, seq_cst);
}

void Crew::note(const std::exception_ptr& escaped) noexcept {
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

void Crew::subtract(Context& context, std::size_t parts) noexcept {
  if (parts_.fetch_sub(parts, seq_cst) != parts) return;
  finished(context);
  node_->release(&context.heap);
}

void Crew::finished(Context& context) noexcept {
  Status status = Status::done;
  {
    Outcome outcome = take_outcome();
    status = outcome.status;
    node_->discard_body();
    if (status == Status::failed) {
      node_->set_error(std::move(outcome.escaped ? outcome.escaped : outcome.failure));
    }
  }
  end_node(context, *node_, status);
}

}  // namespace takt::detail
