#include "takt/coroutine.hpp"

#include <algorithm>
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
#include "dependency/submit.hpp"
#include "dependency/when_ended.hpp"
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
        queue_(named_queue_of(context)),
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

  void resume_after(const Task<>& awaited) {
    Node* const task = node_of(awaited);
    if (task != nullptr && &Arena::of(task) != &runtime_->arena()) [[unlikely]] {
      foreign_ = task;
    }
    OnExit undo{[this] { foreign_ = nullptr; }};
    // Cancelling must not destroy the frame under a task that may be using it.
    const bool may_have_body = task != nullptr && task->kind() != Job::Kind::event;
    if (task == nullptr || !is_combination(*task)) {
      suspend(NodeList::of(after(awaited)), may_have_body ? Role::child : Role::launched);
      return undo.dismiss();
    }
    // The coroutine may have ended by the time that `suspend` returns.
    Context& context = runtime_->context();
    node().retain();
    const OnExit let_go{[&context, own = &node()] { own->release(&context.heap); }};
    suspend(NodeList::of(after(awaited)), Role::child);
    undo.dismiss();
    if (is_cancelled()) cancel_members(context);
  }

  /// Also cancels a step behind a combination, once only events and timers are left in that.
  void cancel_members(Context& context) noexcept override {
    Task<> step;
    visit_members([&step](Member& member) {
      Node& task = *node_of(member.task());
      if (task.kind() != Job::Kind::resumption) return true;
      if (task.state().load().phase() == Phase::blocked) step = member.task();
      return node_of(step) == nullptr;
    });
    Group::cancel_members(context);
    if (node_of(step) != nullptr && node_of(step)->state().ask_to_stop())  // only the first time
      cancel_after_bodies(context, step);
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

  // Where the running code belongs, which is not always the thread that a wait has run it on.
  static OrderedQueue* named_queue_of(Context& context) noexcept {
    if (context.activation == nullptr) {
      NamedState* const named = context.identity.named.load(seq_cst);
      return named != nullptr ? &named->main() : nullptr;
    }
    OrderedQueue* const queue = context.activation->queue();
    return queue != nullptr && queue->is_named() ? queue : nullptr;
  }

  void set_queue(OrderedQueue* queue) noexcept {
    if (queue == queue_) return;
    if (queue != nullptr) queue->node().retain();
    if (OrderedQueue* const old = std::exchange(queue_, queue)) old->node().release(nullptr);
  }

  void suspend(const NodeList& awaited, Role role) {
    Context& context = runtime_->context();
    Label label = label_;
    if (queue_ != nullptr) label.priority = std::min(label.priority, Priority::normal);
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
    submit_if(context, admission, step);
    add_member(context, member);
  }

  void resume() {
    if (is_cancelled()) return abandon();
    if (foreign_ != nullptr && !await_foreign_task()) [[unlikely]] {
      runtime_->shutdown().note_cancelled();
      return abandon();
    }
    foreign_ = nullptr;
    Context& context = runtime_->context();
    if (runtime_->is_stopping()) [[unlikely]] {
      runtime_->shutdown().late_work().add_alias(node(), context.activation->job());
    }
    RawJob description{nullptr, label_};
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

  void abandon() noexcept {
    note(Status::cancelled);
    if (foreign_ != nullptr && has_pending_body(*foreign_)) [[unlikely]] {
      leave_frame_to_foreign_task();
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
  OrderedQueue* queue_;  // where it resumes, with a reference; null for the pool
  // What it awaits, if that is another scheduler's task. The frame has a handle to it.
  Node* foreign_ = nullptr;
  Label label_;
  void (*destroy_)(std::byte*) noexcept;
  std::byte* result_;
  bool has_result_ = false;
  ReaderCount readers_;
  RawJob last_raw_job_{&run_last_raw_job, {}};  // has its group once it has been offered
};

// Compilers assume no more than the default alignment, and a cache line serves locals that need
// more.
std::byte* allocate_frame(Runtime& runtime, std::size_t size) {
  return runtime.context().heap.allocate(size, cache_line);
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
  coroutine.node().state().reset(State{Phase::running, 0, 1});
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

void resume_after(Coroutine& coroutine, const Task<>& awaited) { coroutine.resume_after(awaited); }

void resume_on(Coroutine& coroutine, Scheduler& scheduler, NamedThread* thread,
               TaskOptions options) {
  coroutine.resume_on(Access::impl(scheduler),
                      thread != nullptr ? &Access::impl(*thread).main() : nullptr, options);
}

}  // namespace takt::detail
