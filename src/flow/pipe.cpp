#include "takt/pipe.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <mutex>
#include <string>
#include <utility>

#include "base/errors.hpp"
#include "core/activation.hpp"
#include "core/disposal.hpp"
#include "core/runtime.hpp"
#include "dependency/submit.hpp"
#include "exec/execute.hpp"
#include "flow/reusable_group.hpp"
#include "takt/scheduler.hpp"
#include "wait/needed_work.hpp"

namespace takt {
namespace detail {
namespace {

// A queue of ready tasks, and the *runners* that it puts in the pool. A runner is a raw job that
// runs the first task if a place is free, so a waiter can do the same without one. The group's
// parts are the runners, the queued and running tasks, and a member for each blocked task.
class PipeQueue final : public ReusableGroup, public OrderedQueue {
 public:
  PipeQueue(Node& node, Runtime& runtime, int width) noexcept
      : ReusableGroup(node, runtime),
        OrderedQueue(Kind::pipe, node),
        runners_{{{&step, node.label().at(Priority::high), this},
                  {&step, node.label().at(Priority::normal), this},
                  {&step, node.label().at(Priority::background), this}}},
        width_(static_cast<std::uint32_t>(width)) {}
  ~PipeQueue() = default;

  using Group::node;
  [[nodiscard]] ActivationList& running() noexcept override { return Group::running(); }

  void post(Context& context, Label label, Body body) override {
    launch(context, Job::Kind::post, label, {}, body);
  }

  Node* launch(Context& context, Job::Kind kind, Label label, const NodeList& after,
               Body body) override {
    const Admission admission = runtime().shutdown().admits(context, label.priority);
    if (after.size() == 0) return launch_node(context, admission, this, kind, label, after, body);
    Node& node = make_node(context, kind, label, after, body, 1, this);
    submit_member(context, admission, node, Role::child);
    return handle_if(context, kind == Job::Kind::task, node);
  }

  void enqueue(Context& context, Node& node) override {
    context.run_queues.tasks(node.priority()).reserve();
    auto& ticket = make_pooled<Ticket>(context.heap, nullptr, &node);
    add(context);
    std::unique_lock lock{queue_lock_};
    *std::exchange(end_, &ticket.next) = &ticket;
    ++queued_[index(node.priority())];
    static_cast<void>(offer_runner(context, std::move(lock)));
    // A waiter may have seen the task's phase before the task was in the queue.
    notify_any_waiters(this->node());
  }

  void escaped(Context& /*context*/, const std::exception_ptr& error) noexcept override {
    runtime().report(error);
  }

  bool run_ahead_of(Context& context, Node& node) override {
    std::unique_lock lock{queue_lock_};
    if (node.state().load().phase() != Phase::in_queue) return false;
    if (!can_start()) return false;
    run_first(context, lock);
    static_cast<void>(offer_runner(context, std::move(lock)));
    retire(context);
    context.flush_decrements();
    return true;
  }

  [[nodiscard]] bool is_held_up_by(const Context& context) const noexcept override {
    std::uint32_t places = 0;
    for (const Activation* at = context.activation; at != nullptr; at = at->below()) {
      if (at->queue() == this) ++places;
    }
    return places >= width_;
  }

  [[nodiscard]] std::size_t width() const noexcept override { return width_; }

  [[nodiscard]] std::string describe() const override {
    const char* const name = node().label().name();
    return name != nullptr ? "pipe \"" + std::string{name} + '"' : "a pipe";
  }

 private:
  struct Ticket {
    Ticket* next;
    Node* node;  // with a reference
  };

  static std::size_t index(Priority priority) noexcept {
    return static_cast<std::size_t>(priority);
  }

  // Nobody waits for a pipe's tasks through the pipe, so it has no use for their outcomes.
  void finished(Context& context) noexcept override {
    static_cast<void>(take_outcome());
    ReusableGroup::finished(context);
  }

  static void step(Context& context, RawJob& runner, Handoff handoff) noexcept {
    auto& pipe = static_cast<PipeQueue&>(*runner.group());
    const Priority priority = runner.priority();
    std::unique_lock lock{pipe.queue_lock_};
    --pipe.offered_[index(priority)];
    // A runner from an urgent task that has gone must not let background work past the cap.
    for (bool goes_on = pipe.can_start() && pipe.urgency() <= priority;;) {
      if (goes_on) {
        pipe.run_first(context, lock);
        pipe.retire(context);
        goes_on =
            pipe.can_start() && pipe.urgency() == priority && may_keep(context, handoff, priority);
        if (goes_on) continue;
      }
      if (pipe.offer_runner(context, std::move(lock))) break;
      lock = std::unique_lock{pipe.queue_lock_};  // without memory for a runner, this one goes on
      goes_on = pipe.can_start();
    }
    pipe.retire(context);
  }

  // The rest need the lock.

  [[nodiscard]] bool can_start() const noexcept { return first_ != nullptr && running_ < width_; }

  // Needs a queued task.
  [[nodiscard]] Priority urgency() const noexcept {
    if (queued_[index(Priority::high)] != 0) return Priority::high;
    return queued_[index(Priority::normal)] != 0 ? Priority::normal : Priority::background;
  }

  // Unlocks. One runner at a time is enough, as whoever takes a task offers the next. False if one
  // is needed and there is no memory for it.
  [[nodiscard]] bool offer_runner(Context& context, std::unique_lock<SpinLock> lock) noexcept {
    if (!can_start()) return true;
    const Priority priority = urgency();
    if (offered_[index(priority)] != 0) return true;
    if (guarded([&] { context.run_queues.tasks(priority).reserve(); })) return false;
    ++offered_[index(priority)];
    add(context);
    // In `enqueue`, only the lock keeps other threads from finishing every part.
    offer(context, runners_[index(priority)], [&lock] { lock.unlock(); });
    return true;
  }

  // Needs `can_start`. The task is claimed under the lock, so one that is `in_queue` is still in
  // the list.
  void run_first(Context& context, std::unique_lock<SpinLock>& lock) noexcept {
    Ticket& ticket = *std::exchange(first_, first_->next);
    if (first_ == nullptr) end_ = &first_;
    Node& node = *ticket.node;
    --queued_[index(node.priority())];
    ++running_;
    const bool claimed = node.state().claim(Phase::in_queue);
    static_cast<void>(offer_runner(context, std::move(lock)));

    free_pooled(&context.heap, ticket);
    if (claimed) {
      const Disposal disposal{context, &this->node()};
      run_claimed(context, node);
    }
    node.release(&context.heap);

    lock = std::unique_lock{queue_lock_};
    --running_;
    if (!this->node().state().load().has_waiters()) return;
    lock.unlock();
    notify_waiters(this->node());
    lock.lock();
  }

  std::array<RawJob, all_priorities.size()> runners_;
  std::uint32_t width_;

  SpinLock queue_lock_;  // guards the rest
  Ticket* first_ = nullptr;
  Ticket** end_ = &first_;

  std::uint32_t running_ = 0;
  std::array<std::uint32_t, all_priorities.size()> queued_{};
  std::array<std::uint8_t, all_priorities.size()> offered_{};
};

PipeQueue& make_pipe(Runtime& runtime, PipeOptions options) {
  if (options.width < 1)
    raise("a pipe's width is " + std::to_string(options.width) + ", but must be at least 1");
  return make_with_payload<PipeQueue>(runtime.context(), Job::Kind::reusable_group,
                                      Label{options.name}, {}, 0, runtime, options.width);
}

}  // namespace
}  // namespace detail

Pipe::Pipe(Scheduler& scheduler, PipeOptions options)
    : Executor(detail::make_pipe(detail::Access::impl(scheduler), options)) {}

Pipe::~Pipe() { detail::ReusableGroup::of(*this).wait_and_release(); }

}  // namespace takt
