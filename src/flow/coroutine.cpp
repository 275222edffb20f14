#include "takt/coroutine.hpp"

#include <algorithm>
#include <cstdint>
#include <memory>
#include <span>
#include <utility>

#include "base/errors.hpp"
#include "base/tuning.hpp"
#include "core/activation.hpp"
#include "core/disposal.hpp"
#include "core/entry_scope.hpp"
#include "core/runtime.hpp"
#include "core/stack.hpp"
#include "dependency/bodies.hpp"
#include "dependency/group.hpp"
#include "dependency/needs.hpp"
#include "dependency/nested_cancellation.hpp"
#include "dependency/priority.hpp"
#include "dependency/promises.hpp"
#include "dependency/submit.hpp"
#include "dependency/when_ended.hpp"
#include "flow/resumption.hpp"
#include "flow/unwanted.hpp"
#include "named/named_state.hpp"
#include "wait/wait.hpp"

namespace takt::detail {

/// The group behind a coroutine's task. The frame counts as one of its parts. Each suspension adds
/// a member, the *step*: a task that depends on the awaited one, and resumes the coroutine. A
/// waiter therefore finds the awaited task as it finds any prerequisite.
class Coroutine final : public Group {
 public:
  Coroutine(Node& node, Context& context, std::coroutine_handle<> frame, ResultType result)
      : Group(node),
        runtime_(&context.runtime),
        frame_(frame),
        frame_size_(size_of(frame, context.scheduling.newest_frame)),
        queue_(queue_to_resume_on(context)),
        label_(node.label()),
        destroy_(result.destroy),
        result_(result.size != 0 ? context.heap.allocate(result.size, result.alignment) : nullptr) {
    if (queue_ != nullptr) queue_->node().retain();
  }
  ~Coroutine() = default;

  void dispose() noexcept {}

  void note_start(Site site) noexcept {
    label_ = Label{{.priority = label_.priority}, site};
    node().set_site(site);
    record_submitted(runtime_->context(), node());
  }

  /// Shutdown can cut a loop off only where it suspends. The events that shutdown has cancelled
  /// make `co_await` throw at once, which a loop may catch, or end a `when_any` at once.
  [[nodiscard]] bool can_skip_suspension(const Task<>& awaited) const noexcept {
    const Status status = status_of(awaited);
    if (status == Status::pending || is_cancelled()) return false;
    if (!runtime_->is_stopping()) [[likely]] {
      return status == Status::done || has_exceptions;
    }
    const Node* const task = node_of(awaited);
    return status == Status::done &&
           (task == nullptr || !is_combination(*task) || !runtime_->shutdown().is_cutting());
  }

  void note_exception(const std::exception_ptr& error) noexcept {
    if (!is_cancellation(error)) return note(error);
    runtime_->shutdown().note_cancelled();
    note(Status::cancelled);
  }

  std::byte* result() noexcept override { return result_; }
  ReaderCount* readers() noexcept override { return &readers_; }
  void note_result() noexcept { has_result_ = true; }
  void destroy_result() noexcept override {
    if (has_result_ && destroy_ != nullptr) destroy_(result_);
    if (result_ != nullptr) Heap::free(nullptr, result_);
  }

  void resume_after(const Task<>& awaited, const Task<>* original) {
    Node* const task = node_of(awaited);
    if (task != nullptr && &Arena::of(task) != &runtime_->arena()) [[unlikely]] {
      foreign_ = task;
    }
    // The awaiter has one, and so has the bridge from another scheduler.
    handles_to_awaited_.store(
        1U + (is_in_frame(original) ? 1U : 0U) + (foreign_ != nullptr ? 1U : 0U), relaxed);
    OnExit undo{[this] { foreign_ = nullptr; }};
    // Cancelling must not destroy the frame under a task that may be using it.
    const bool may_have_body = task != nullptr && task->kind() != Job::Kind::event;
    suspend(NodeList::of(after(awaited)), may_have_body ? Role::child : Role::launched);
    undo.dismiss();
  }

  // Relaxed: it is written before the step is made, and only guides priorities elsewhere.
  [[nodiscard]] std::uint32_t handles_to_awaited() const noexcept override {
    return handles_to_awaited_.load(relaxed);
  }

  // With no step, it awaits something that is not takt's, such as a coroutine of another type.
  [[nodiscard]] bool is_held_up_outside() noexcept override {
    bool has_member = false;
    visit_members([&has_member](Member&) { return has_member = true, false; });
    return !has_member && !has_returned_.load(relaxed);
  }

  void cancel_members(Context& context) noexcept override {
    const NodeRef step = blocked_step();
    Group::cancel_members(context);
    if (step == nullptr || !step->state().ask_to_stop()) return;  // only once
    cancellation_.run(context, node(), [](Context& own, Node& task) noexcept {
      static_cast<Coroutine&>(of(task)).cancel_await(own);
    });
  }

  /// A coroutine that would start on too deep a stack starts from its queue instead.
  void start_later() { suspend({}, Role::launched); }
  [[nodiscard]] bool has_room_to_start() const {
    return stack_room(runtime_->context()) != StackRoom::exhausted;
  }

  void resume_on(Runtime& runtime, OrderedQueue* queue, TaskOptions options) {
    if (&runtime != runtime_) raise("a coroutine cannot resume on another scheduler than its own");
    set_queue(queue);
    label_ = (options.name != nullptr ? Label{options.name} : label_).at(options.priority);
    suspend({}, Role::launched);
  }

  void end() noexcept {
    Context& context = runtime_->context();
    const EntryScope entry{context};
    has_returned_.store(true, relaxed);  // published as its step leaves the members
    if (frame_) {
      const Disposal disposal{context, &node()};
      frame_.destroy();
    }
    set_queue(nullptr);
    retire(context);
    context.flush_decrements();
  }

 private:
  // The body of a task that resumes the coroutine. If that task never runs, nothing else will.
  class Resume {
   public:
    Resume() = default;
    Resume(Resume&& other) noexcept : coroutine_(std::exchange(other.coroutine_, nullptr)) {}
    Resume& operator=(Resume&&) = delete;
    ~Resume() {
      if (coroutine_ != nullptr) coroutine_->abandon();
    }

    void arm(Coroutine& coroutine) noexcept { coroutine_ = &coroutine; }
    void operator()() { std::exchange(coroutine_, nullptr)->resume(); }

   private:
    Coroutine* coroutine_ = nullptr;
  };

  // A coroutine that cannot resume ends within the end of what it awaits. So that a long chain of
  // them fits on the stack, every so often the rest is left to the pool.
  void finished(Context& context) noexcept override {
    if (context.scheduling.coroutine_end_depth >= tuning::deepest_coroutine_ending &&
        last_raw_job_.group() == nullptr &&
        !guarded([&] { context.run_queues.tasks(last_raw_job_.priority()).reserve(); })) {
      last_raw_job_.set_group(this);
      add(context);
      return offer(context, last_raw_job_);
    }
    ++context.scheduling.coroutine_end_depth;
    Group::finished(context);
    --context.scheduling.coroutine_end_depth;
  }

  static void run_last_raw_job(Context& context, RawJob& raw_job, Handoff /*handoff*/) noexcept {
    raw_job.group()->retire(context);
  }

  static std::size_t size_of(std::coroutine_handle<> frame,
                             std::span<const std::byte> newest) noexcept {
    return frame.address() == newest.data() ? newest.size() : 0;
  }

  // A handle among the coroutine's own variables wants a task no longer than the coroutine does.
  bool is_in_frame(const Task<>* handle) const noexcept {
    return reinterpret_cast<std::uintptr_t>(handle) -
               reinterpret_cast<std::uintptr_t>(frame_.address()) <
           frame_size_;
  }

  // Null unless it is suspended behind a task that has not ended.
  NodeRef blocked_step() noexcept {
    NodeRef step;
    visit_members([&step](Member& member) {
      Node& task = member.task();
      if (task.kind() != Job::Kind::resumption || task.state().load().phase() != Phase::blocked)
        return true;
      step = retain(task);
      return false;
    });
    return step;
  }

  // Cancels the awaited task if nobody else wants it, and the step once no body is left in that.
  void cancel_await(Context& context) noexcept {
    const NodeRef step = blocked_step();
    if (step == nullptr) return;
    NodeRef awaited;
    // The step's lock keeps the coroutine suspended meanwhile.
    for_each_prerequisite(*step, [&](Node& prerequisite) {
      Node& task = foreign_ != nullptr ? *foreign_ : prerequisite;
      if (guarded([&] { runtime_->unwanted_handles().add(task, handles_to_awaited()); })) return;
      unwanted_ = &task;
      awaited = retain(task);
    });
    if (awaited != nullptr) cancel_if_unwanted(*awaited, runtime_->unwanted_handles());
    cancel_after_bodies(context, *step);
  }

  // Until it is set or raised, a coroutine asks nothing of the tasks that it awaits. See
  // src/dependency/README.md. On a named thread it keeps its place among its own commands.
  [[nodiscard]] Priority priority_of_step() const noexcept {
    if (queue_ != nullptr) return std::min(label_.priority, Priority::normal);
    const Urgency urgency = node().state().load().urgency();
    return urgency.is_set ? urgency.priority : std::min(label_.priority, urgency.priority);
  }

  void set_queue(OrderedQueue* queue) noexcept {
    if (queue == queue_) return;
    if (queue != nullptr) queue->node().retain();
    if (OrderedQueue* const old = std::exchange(queue_, queue)) old->node().release(nullptr);
  }

  void suspend(const NodeList& awaited, Role role) {
    Context& context = runtime_->context();
    const Label label = label_.at(priority_of_step());
    const Admission admission = awaited.size() != 0
                                    ? runtime_->shutdown().admits_continuation()
                                    : runtime_->shutdown().admits(context, label.priority);

    Node& step = make_node(context, Job::Kind::resumption, label, awaited, body_of<void>(Resume{}),
                           1, queue_);
    const auto handle = Access::adopt<Task<>>(&step);
    OnExit undo{[&] { submit_if(context, Admission::refused, step); }};
    Member& member = prepare_member(context, handle, role);
    undo.dismiss();
    stored<Resume>(step.storage()).arm(*this);
    const NodeRef own = retain(node());  // from here on, the coroutine may resume and end
    submit_if(context, admission, step);
    add_member(context, member);

    // A change that comes after these reads finds the step among the members.
    const Urgency urgency = node().state().load().urgency();
    if (urgency.is_set || urgency.priority != Priority::background) {
      pass_on_priority(context, node(), step, handles_to_awaited());
    }
    if (!urgency.is_set && label.priority == Priority::high)
      raise_priority(context, step, Priority::high);
    if (is_cancelled()) cancel_members(context);
  }

  void resume() {
    if (is_cancelled()) return abandon();
    if (kept_frames() != nullptr || (foreign_ != nullptr && !await_foreign_task())) [[unlikely]] {
      runtime_->shutdown().note_cancelled();
      return abandon();
    }
    foreign_ = nullptr;
    Context& context = runtime_->context();
    if (runtime_->is_stopping()) [[unlikely]] {
      runtime_->shutdown().late_work().add_alias(node(), context.activation->job());
    }
    RawJob description{nullptr, label_.at(context.activation->priority())};
    const Activation activation{context, description, queue_, this};  // probes see the step
    frame_.resume();
  }

  // Shutdown cancels the bridge from another scheduler's task, which resumes the coroutine early.
  // If that task is queued or running, this gives it some time. False if it has still not ended.
  bool await_foreign_task() noexcept {
    const Phase phase = foreign_->state().load().phase();
    if (foreign_->kind() == Job::Kind::task && phase != Phase::blocked && phase < Phase::done) {
      static_cast<void>(guarded([this] {
        wait_for_task(*foreign_, {.deadline = runtime_->shutdown().deadline_for_others()});
      }));
    }
    return foreign_->status() != Status::pending;
  }

  // Not null if shutdown has cancelled a promise's task, whose operation may yet write to any
  // frame.
  [[nodiscard]] std::shared_ptr<KeptFrames> kept_frames() const noexcept {
    return runtime_->is_stopping() ? runtime_->services().promises->kept_frames() : nullptr;
  }

  void abandon() noexcept {
    note(Status::cancelled);
    if (unwanted_ != nullptr) runtime_->unwanted_handles().remove(*unwanted_, handles_to_awaited());
    if (foreign_ != nullptr && has_pending_body(*foreign_)) [[unlikely]] {
      leave_frame_to_foreign_task();
    } else if (const std::shared_ptr<KeptFrames> kept = kept_frames()) {
      kept->add(std::exchange(frame_, nullptr));
    }
    end();
  }

  // That task may still use the coroutine's variables, so the frame goes only when it has ended.
  // The variables may in turn be groups or graphs, whose destructors need this scheduler's state.
  void leave_frame_to_foreign_task() noexcept {
    static_cast<void>(guarded([this] {
      copy_handle(*foreign_);  // the frame's own may go at any moment
      const auto task = Access::adopt<Task<>>(foreign_);
      const HandleScope visit{*foreign_};
      if (visit.context() == nullptr) return;
      // Without memory for this, the frame is never destroyed.
      when_ended(*visit.context(), *foreign_,
                 [frame = std::exchange(frame_, nullptr), state = runtime_->hooks().keep_state()] {
                   frame.destroy();
                 });
    }));
  }

  Runtime* runtime_;
  std::coroutine_handle<> frame_;
  std::size_t frame_size_;
  OrderedQueue* queue_;  // where it resumes, with a reference; null for the pool
  // What it awaits, if that is another scheduler's task. The frame has a handle to it.
  Node* foreign_ = nullptr;
  Atomic<std::uint32_t> handles_to_awaited_{0};
  Node* unwanted_ = nullptr;  // what it awaits, once those handles count as unwanted
  NestedCancellation cancellation_;
  Label label_;
  void (*destroy_)(std::byte*) noexcept;
  std::byte* result_;
  bool has_result_ = false;
  Atomic<bool> has_returned_{false};
  ReaderCount readers_;
  RawJob last_raw_job_{&run_last_raw_job, {}};  // has its group once it has been offered
};

// Compilers assume no more than the default alignment, and a cache line serves locals that need
// more.
std::byte* allocate_frame(Runtime& runtime, std::size_t size) {
  Context& context = runtime.context();
  std::byte* const frame = context.heap.allocate(size, cache_line);
  context.scheduling.newest_frame = {frame, size};
  return frame;
}

void free_frame(std::byte* frame) noexcept {
  Context* const context = this_thread.present;
  Heap::free(context != nullptr ? &context->heap : nullptr, frame);
}

Coroutine& begin_coroutine(Runtime& runtime, std::coroutine_handle<> frame, ResultType result) {
  Context& context = runtime.context();
  auto& coroutine = make_with_payload<Coroutine>(context, Job::Kind::group_task,
                                                 Label{nullptr, context.scheduling.fork_priority},
                                                 {}, 1, context, frame, result);
  const bool is_urgent = coroutine.node().priority() == Priority::high;
  coroutine.node().state().reset(
      State{Phase::running, 0, 1,
            Urgency::launched_at(is_urgent ? Priority::high : Priority::background)});
  coroutine.add(context);
  coroutine.node().release(&context.heap);  // it has started
  return coroutine;
}

Node* task_of(Coroutine& coroutine) noexcept { return &coroutine.node(); }

void note_start(Coroutine& coroutine, Site site) noexcept { coroutine.note_start(site); }

bool has_room_to_start(const Coroutine& coroutine) noexcept {
  return coroutine.has_room_to_start();
}

bool start_later(Coroutine& coroutine) noexcept {
  // Without memory for that, it starts here after all.
  return !guarded([&] { coroutine.start_later(); });
}

std::byte* result_storage(Coroutine& coroutine) noexcept { return coroutine.result(); }

void note_result(Coroutine& coroutine) noexcept { coroutine.note_result(); }

void note_exception(Coroutine& coroutine) noexcept {
  coroutine.note_exception(std::current_exception());
}

void end_coroutine(Coroutine& coroutine) noexcept { coroutine.end(); }

bool can_skip_suspension(const Coroutine& coroutine, const Task<>& awaited) noexcept {
  return coroutine.can_skip_suspension(awaited);
}

void resume_after(Coroutine& coroutine, const Task<>& awaited, const Task<>* original) {
  coroutine.resume_after(awaited, original);
}

void resume_on(Coroutine& coroutine, Scheduler& scheduler, NamedThread* thread,
               TaskOptions options) {
  coroutine.resume_on(Access::impl(scheduler),
                      thread != nullptr ? &Access::impl(*thread).main() : nullptr, options);
}

}  // namespace takt::detail
