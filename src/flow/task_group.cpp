#include "takt/task_group.hpp"

#include <exception>
#include <vector>

#include "runtime/crew.hpp"
#include "runtime/errors.hpp"
#include "runtime/post.hpp"
#include "runtime/presence.hpp"
#include "runtime/runtime.hpp"
#include "runtime/submit.hpp"
#include "runtime/wait.hpp"
#include "takt/scheduler.hpp"

namespace takt {
namespace detail {
namespace {

// Posted bodies are the crew's pieces, and everything else is a member.
class Group final : public Crew, public Route {
 public:
  Group(Node& node, Runtime& runtime) noexcept : Crew(node), Route(runtime) {}
  ~Group() = default;

  static Group& of(TaskGroup& group) noexcept {
    return static_cast<Group&>(Access::route<Executor>(group));
  }

  void dispose() noexcept {}

  void post(TaskOptions options, Body body) override {
    Context& context = runtime().context();
    if (runtime().shutdown().admits(context, options.priority) == Admission::refused) [[unlikely]] {
      return note(Status::cancelled);
    }
    Post& piece = Post::make(context, options, body, this);
    add(context);
    offer(context, piece);
  }

  Node* launch(Job::Kind kind, TaskOptions options, const NodeList& after, Body body) override {
    Context& context = runtime().context();
    const bool posted = kind == Job::Kind::post;
    Node& node = make_node(context, Job::Kind::task, options, *body.type, after, 1,
                           [body](Node& made) { body.construct(made.storage()); });
    const auto task = Access::adopt<Task<>>(&node);
    OnExit undo{[&] { submit_if(context, Admission::refused, node); }};
    Member& member = prepare_member(context, task, posted ? Role::posted : Role::launched);
    undo.dismiss();

    submit_if(context,
              is_cancelled() ? Admission::refused
                             : runtime().shutdown().admits(context, options.priority),
              node);
    add_member(context, member);
    if (posted) return nullptr;
    copy_handle(node);
    return &node;
  }

  Outcome wait() {
    bool gave_up = false;
    if (!is_idle()) {
      Context& context = runtime().context();
      const Presence presence{context};
      gave_up = Wait{context, node()}.run() == Wait::End::gave_up;
    }
    if (gave_up || is_cancelled()) [[unlikely]] {
      note(Status::cancelled);
      set_cancelled(gave_up);
    }
    return take_outcome();
  }

  void cancel() {
    set_cancelled(true);
    std::vector<Task<>> tasks;
    visit_members([&tasks](Member& member) {
      if (member.role() != Role::child) tasks.push_back(member.task());
      return true;
    });
    for (const Task<>& task : tasks) task.cancel();
  }

 private:
  void start(Context& /*context*/) noexcept override {}
  void finished(Context& /*context*/) noexcept override { alert(); }
};

Group& make_group(Runtime& runtime) {
  return make_resident<Group>(runtime.context(), Job::Kind::group, {}, {}, 0, runtime);
}

}  // namespace
}  // namespace detail

TaskGroup::TaskGroup(Scheduler& scheduler)
    : Executor(detail::make_group(detail::Access::impl(scheduler))) {}

TaskGroup::~TaskGroup() {
  detail::Group& group = detail::Group::of(*this);
  detail::Runtime& runtime = group.runtime();
  if (!group.is_idle() && runtime.contexts().in_forked_child()) return;
  detail::Crew::Outcome outcome;
  detail::retry_without_memory([&] { outcome = group.wait(); });
  if (outcome.escaped && std::uncaught_exceptions() == 0) {
    runtime.report(outcome.escaped);
  } else if (outcome.escaped) {
    runtime.log(LogLevel::warning, "a group was destroyed by one exception, and drops another: " +
                                       detail::describe(outcome.escaped));
  }
  detail::Context* const context = runtime.contexts().find();
  group.node().release(context != nullptr ? &context->heap : nullptr);
}

Status TaskGroup::wait() {
  const detail::Crew::Outcome outcome = detail::Group::of(*this).wait();
  detail::rethrow_if(outcome.escaped);
  return outcome.status;
}

void TaskGroup::cancel() { detail::Group::of(*this).cancel(); }

}  // namespace takt
