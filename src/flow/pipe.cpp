#include "takt/pipe.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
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
#include "flow/ticket_queue.hpp"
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
  PipeQueue(Node& node, Runtime& runtime, PipeOptions options) noexcept
      : ReusableGroup(node, runtime),
        OrderedQueue(Kind::pipe, node),
        width_(static_cast<std::uint32_t>(options.width)),
        runners_{{{&step, node.label().at(Priority::high), this},
                  {&step, node.label().at(Priority::normal), this},
                  {&step, node.label().at(Priority::background), this}}},

        tickets_(options.order) {}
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
    submit_member(context, admission, node, Role::followed);
    return handle_if(context, kind == Job::Kind::task, node);
  }

  void enqueue(Context& context, Node& node) override {
    Ticket* const ticket = ticket_if_queued(node);
    if (ticket == nullptr) return node.release(&context.heap);
    context.run_queues.tasks(node.state().load().priority()).reserve();
    add(context);
    std::unique_lock lock{queue_lock_};
    tickets_.push(*ticket, node.state().load().priority());
    static_cast<void>(offer_runner(context, std::move(lock)));
    // A waiter may have seen the task's phase before the task was in the queue.
    notify_any_waiters(this->node());
  }

  void reorder(Context& context, Node& node) noexcept override {
    std::unique_lock lock{queue_lock_};
    Ticket* const ticket = ticket_if_queued(node);
    if (ticket == nullptr || !TicketQueue::is_listed(*ticket)) return;
    tickets_.change_priority(*ticket, node.state().load().priority());
    static_cast<void>(offer_runner(context, std::move(lock)));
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
  // Null if the task has been cancelled, after which its module may be gone.
  static Ticket* ticket_if_queued(Node& task) noexcept {
    const NodeLock lock{task};
    return lock.state().phase() == Phase::in_queue ? &stored<Ticket>(task.trailer()) : nullptr;
  }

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
    for (bool goes_on = pipe.can_start() && pipe.tickets_.urgency() <= priority;;) {
      if (goes_on) {
        pipe.run_first(context, lock);
        pipe.retire(context);
        goes_on = pipe.can_start() && pipe.tickets_.urgency() == priority &&
                  may_keep(context, handoff, priority);
        if (goes_on) continue;
      }
      if (pipe.offer_runner(context, std::move(lock))) break;
      lock = std::unique_lock{pipe.queue_lock_};  // without memory for a runner, this one goes on
      goes_on = pipe.can_start();
    }
    pipe.retire(context);
  }

  // The rest need the lock.

  [[nodiscard]] bool can_start() const noexcept { return !tickets_.empty() && running_ < width_; }

  // Unlocks. One runner at a time is enough, as whoever takes a task offers the next. False if one
  // is needed and there is no memory for it.
  [[nodiscard]] bool offer_runner(Context& context, std::unique_lock<SpinLock> lock) noexcept {
    if (!can_start()) return true;
    const Priority priority = tickets_.urgency();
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
    Node& node = *tickets_.pop().node;
    ++running_;
    const bool claimed = node.state().claim(Phase::in_queue);
    static_cast<void>(offer_runner(context, std::move(lock)));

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

  // In this order, a pipe fits a block of 512 bytes.
  std::uint32_t width_;
  std::array<RawJob, all_priorities.size()> runners_;

  SpinLock queue_lock_;  // guards the rest
  std::array<std::uint8_t, all_priorities.size()> offered_{};
  std::uint32_t running_ = 0;
  TicketQueue tickets_;
};

PipeQueue& make_pipe(Runtime& runtime, PipeOptions options) {
  if (options.width < 1)
    raise("a pipe's width is " + std::to_string(options.width) + ", but must be at least 1");
  // Its tasks may outlive the pipe, so the name is copied into the node's trailer.
  const std::size_t name_size = options.name != nullptr ? std::strlen(options.name) + 1 : 0;
  const auto construct = [&](Node& node) {
    if (name_size != 0)
      node.set_name(static_cast<char*>(std::memcpy(node.trailer(), options.name, name_size)));
    ::new (Payload<PipeQueue>::address(node)) PipeQueue(node, runtime, options);
  };
  return Payload<PipeQueue>::of(make_node(runtime.context(), Job::Kind::reusable_group, {},
                                          Payload<PipeQueue>::type, {}, 0, construct, name_size));
}

}  // namespace
}  // namespace detail

Pipe::Pipe(Scheduler& scheduler, PipeOptions options)
    : Executor(detail::make_pipe(detail::Access::impl(scheduler), options)) {}

Pipe::~Pipe() { detail::ReusableGroup::of(*this).wait_and_release(); }

}  // namespace takt
