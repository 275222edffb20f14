#include "takt/task_group.hpp"

#include "flow/standing_crew.hpp"
#include "runtime/errors.hpp"
#include "runtime/post.hpp"
#include "runtime/presence.hpp"
#include "runtime/runtime.hpp"
#include "runtime/submit.hpp"
#include "takt/scheduler.hpp"

namespace takt {
namespace detail {
namespace {

// Posted bodies are the crew's pieces, and everything else is a member.
class Group final : public StandingCrew {
 public:
  Group(Node& node, Runtime& runtime) noexcept : StandingCrew(node, runtime) {}
  ~Group() = default;

  TAKT_WHOLE_PATH void post(Context& context, Label label, Body body) override {
    if (runtime().shutdown().admits(context, label.priority) == Admission::refused) [[unlikely]] {
      return note(Status::cancelled);
    }
    Post& piece = Post::make(context, label, body, this);
    add_and_offer(context, piece, [&] { piece.let_run(*body.type); });
  }

  Node* launch(Context& context, Job::Kind kind, Label label, const NodeList& after,
               Body body) override {
    const bool posted = kind == Job::Kind::post;
    const Admission admission = runtime().shutdown().admits(context, label.priority);
    Node& node = make_node(context, Job::Kind::task, label, after, body, 1, nullptr);
    submit_member(context, admission, node, posted ? Role::posted : Role::launched);
    return handle_if(context, !posted, node);
  }

  void cancel() {
    Context& context = runtime().context();
    const Presence presence{context};
    set_cancelled(true);
    cancel_members(context);
  }
};

Group& make_group(Runtime& runtime) {
  return make_resident<Group>(runtime.context(), Job::Kind::group, {}, {}, 0, runtime);
}

}  // namespace
}  // namespace detail

TaskGroup::TaskGroup(Scheduler& scheduler)
    : Executor(detail::make_group(detail::Access::impl(scheduler))) {}

TaskGroup::~TaskGroup() { detail::StandingCrew::of(*this).wait_and_release(); }

Status TaskGroup::wait() {
  const detail::Crew::Outcome outcome = detail::StandingCrew::of(*this).wait();
  detail::rethrow_if(outcome.escaped);
  return outcome.status;
}

void TaskGroup::cancel() { static_cast<detail::Group&>(detail::StandingCrew::of(*this)).cancel(); }

}  // namespace takt
