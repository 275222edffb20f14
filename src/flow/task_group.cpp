#include "takt/task_group.hpp"

#include "base/errors.hpp"
#include "core/entry_scope.hpp"
#include "core/runtime.hpp"
#include "dependency/submit.hpp"
#include "exec/posted_job.hpp"
#include "flow/reusable_group.hpp"
#include "takt/scheduler.hpp"

namespace takt {
namespace detail {
namespace {

// A posted body without prerequisites is a raw job of the group. Every other task is a member.
class TaskGroupState final : public ReusableGroup {
 public:
  TaskGroupState(Node& node, Runtime& runtime) noexcept : ReusableGroup(node, runtime) {}
  ~TaskGroupState() = default;

  TAKT_WHOLE_PATH void post(Context& context, Label label, Body body) override {
    if (runtime().is_stopping()) [[unlikely]] {
      return post_late(context, label, body);
    }
    PostedJob& raw_job = PostedJob::make(context, label, body, this);
    add_and_offer(context, raw_job, [&] { raw_job.let_run(*body.type); });
  }

  Node* launch(Context& context, Job::Kind kind, Label label, const NodeList& after,
               Body body) override {
    const bool posted = kind == Job::Kind::post;
    const Admission admission = runtime().shutdown().admits(context, label.priority);
    Node& node = make_node(context, Job::Kind::task, label, after, body, 1, nullptr);
    submit_member(context, admission, node, posted ? Role::posted : Role::launched);
    return handle_if(context, !posted, node);
  }

  void add_task(const Task<>& task) {
    Context& context = runtime().context();
    const EntryScope entry{context};
    adopt(context, task, Role::launched);
  }

  void cancel() {
    Context& context = runtime().context();
    const EntryScope entry{context};
    set_cancelled(true);
    cancel_members(context);
  }

 private:
  TAKT_SLOW_PATH void post_late(Context& context, Label label, Body body) {
    if (runtime().shutdown().admits(context, label.priority) == Admission::refused)
      return note(Status::cancelled);
    PostedJob& raw_job = PostedJob::make(context, label, body, this);
    record_late(context, raw_job);
    add_and_offer(context, raw_job, [&] { raw_job.let_run(*body.type); });
  }
};

TaskGroupState& make_task_group(Runtime& runtime) {
  return make_with_payload<TaskGroupState>(runtime.context(), Job::Kind::reusable_group, {}, {}, 0,
                                           runtime);
}

}  // namespace
}  // namespace detail

TaskGroup::TaskGroup(Scheduler& scheduler)
    : Executor(detail::make_task_group(detail::Access::impl(scheduler))) {}

TaskGroup::~TaskGroup() { detail::ReusableGroup::of(*this).wait_and_release(); }

Status TaskGroup::wait() {
  const detail::Group::Outcome outcome = detail::ReusableGroup::of(*this).wait();
  detail::rethrow_if(outcome.escaped);
  return outcome.status;
}

void TaskGroup::add_member(const Task<>& task) {
  if (detail::node_of(task) != nullptr)
    static_cast<detail::TaskGroupState&>(detail::ReusableGroup::of(*this)).add_task(task);
}

void TaskGroup::cancel() {
  static_cast<detail::TaskGroupState&>(detail::ReusableGroup::of(*this)).cancel();
}

}  // namespace takt
