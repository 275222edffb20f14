#include "takt/detail/guest_await.hpp"

#include <algorithm>
#include <utility>

#include "base/errors.hpp"
#include "core/entry_scope.hpp"
#include "core/runtime.hpp"
#include "dependency/priority.hpp"
#include "dependency/submit.hpp"
#include "flow/resumption.hpp"
#include "takt/after.hpp"

namespace takt::detail {

/// The body of the task that resumes a guest. If that task never runs, its destructor does it.
class GuestAwait::Step {
 public:
  explicit Step(Runtime& runtime) noexcept : runtime_(&runtime) {}
  Step(Step&& other) noexcept : runtime_(other.runtime_) {}
  Step& operator=(Step&&) = delete;
  ~Step() {
    if (await_ == nullptr) return;
    await_->was_refused_ = true;
    (*this)();
  }

  static Step& of(Node& node) noexcept { return stored<Step>(node.storage()); }

  void arm(GuestAwait* await) noexcept { await_ = await; }

  void operator()() noexcept {
    if (await_ == nullptr) return;  // the guest has been destroyed
    GuestAwait& await = *std::exchange(await_, nullptr);
    await.step_ = {};
    if (const std::exception_ptr error = guarded([&await] { await.guest_.resume(); }))
      runtime_->report(error);
  }

 private:
  Runtime* runtime_;
  GuestAwait* await_ = nullptr;
};

bool GuestAwait::suspend(std::coroutine_handle<> guest, const Task<>& task, Site site) {
  if (status_of(task) != Status::pending) return false;
  const HandleScope visit{*node_of(task)};
  if (visit.context() == nullptr) return false;
  Context& context = *visit.context();
  OrderedQueue* const queue = queue_to_resume_on(context);
  Priority priority = context.scheduling.fork_priority;
  if (queue != nullptr) priority = std::min(priority, Priority::normal);
  if (priority == Priority::high) raise_priority(context, *node_of(task), priority);

  Node& step = make_node(context, Job::Kind::resumption, {{.priority = priority}, site},
                         NodeList::of(after(task)), body_of<void>(Step{context.runtime}), 1, queue);
  guest_ = guest;
  step_ = Access::adopt<Task<>>(&step);
  Step::of(step).arm(this);
  submit_if(context, context.runtime.shutdown().admits_continuation(), step);
  return true;
}

// If the step has started, another thread is resuming a guest that this one destroys, which no
// coroutine survives.
void GuestAwait::call_off() noexcept {
  Node& step = *node_of(step_);
  {
    const NodeLock lock{step};
    if (lock.state().has_started()) return;
    Step::of(step).arm(nullptr);
  }
  static_cast<void>(guarded([&step] {
    if (const HandleScope visit{step}; visit.context() != nullptr)
      cancel_node(*visit.context(), step);
  }));
}

void GuestAwait::refuse() { raise_cancelled("the resumption of a coroutine"); }

}  // namespace takt::detail
