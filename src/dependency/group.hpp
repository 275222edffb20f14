#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <mutex>

#include "base/atomic.hpp"
#include "base/linked_list.hpp"
#include "base/tuning.hpp"
#include "core/activation.hpp"
#include "core/runtime.hpp"
#include "core/sleep.hpp"
#include "dependency/complete.hpp"
#include "dependency/job_index.hpp"
#include "sync/spin_lock.hpp"
#include "task/group_base.hpp"
#include "task/payload.hpp"
#include "thread/context.hpp"

namespace takt::detail {

/// Work in many parts that is waited for as one: a group, a launched loop, a run of a graph. It is
/// the payload of a node, through which waiters find it.
///
/// Its parts are *jobs*, which lie in the deques with the group's address on them, and *members*,
/// which are tasks of their own. While a thread runs jobs of the same group it defers their
/// decrements, so the count of parts is not written for each job.
class Group : public GroupBase {
  struct Nothing {
    void operator()() const noexcept {}
  };

 public:
  /// How a task came to be a member.
  enum class Role : std::uint8_t {
    launched,
    posted,
    child,     ///< It is not cancelled with the group.
    followed,  ///< Nor does the group want it, or its outcome.
  };

  /// How the group's parts have ended so far.
  struct Outcome {
    Status status = Status::done;  // of the members; `failed` outranks `cancelled`
    std::exception_ptr escaped;    // the first from a job or a posted member
    std::exception_ptr failure;    // the first from any other member
  };

  /// Follows one member, as a continuation.
  class Member final : public Continuation, public LinkedList<Member>::Link {
   public:
    Member(Node& node, Group& group, Node& task, Role role, RawJob* cause) noexcept;

    [[nodiscard]] Node& node() const noexcept { return *node_; }
    [[nodiscard]] Node& task() const noexcept { return *task_; }
    [[nodiscard]] bool is_cancelled_with_group() const noexcept { return role_ < Role::child; }
    void notify(Context& context, detail::Outcome outcome) noexcept override;

   private:
    Node* node_;
    Group* group_;
    Node* task_;  // with a reference. A handle would keep the result after the user's last one
    RawJob* cause_;
    Role role_;
  };

  explicit Group(Node& node) noexcept : GroupBase(node) {}

  static Group& of(Node& node) noexcept { return Payload<Group>::of(node); }
  /// The group that a node holds, unless that has yet to start or has ended.
  static Group* in(Node& node, State state) noexcept {
    const bool holds_one =
        node.kind() == Job::Kind::reusable_group ||
        (node.kind() == Job::Kind::group_task && state.phase() == Phase::running);
    return holds_one ? &of(node) : nullptr;
  }

  [[nodiscard]] ActivationList& running() noexcept override { return running_; }
  [[nodiscard]] JobIndex& index() noexcept { return index_; }

  /// Runs in place of the body of a node of kind `group`.
  void begin(Context& context) noexcept;

  /// Counts one more part, before any other thread can finish it.
  void add(Context& context) noexcept {
    if (!cancel_out_decrement(context)) add_to_count();
  }

  /// Pushes a job that has been counted on the thread's own deque, which has room. `on_indexed` is
  /// as for `announce`.
  template <std::invocable F = Nothing>
  void offer(Context& context, RawJob& job, F on_indexed = {}) noexcept {
    const Priority priority = job.priority();
    JobDeque& deque = context.run_queues.tasks(priority);
    const JobDeque::Index position = deque.end();
    deque.push(&job);
    announce(context, priority, position, on_indexed);
  }

  /// After the thread has pushed jobs from position `first` on. A group that falls idle frees its
  /// index, so the thread must prevent that, as by holding a part, until `on_indexed` is called.
  template <std::invocable F = Nothing>
  void announce(Context& context, Priority priority, JobDeque::Index first,
                F on_indexed = {}) noexcept {
    JobDeque& deque = context.run_queues.tasks(priority);
    full_fence();
    for (JobDeque::Index at = first; at != deque.end(); ++at) index_.note(context, deque, at);
    on_indexed();
    notify_any_waiters(node());
    context.runtime.announce(context, priority);
  }

  /// `add` and `offer` in one, where the update of the count serves as the fence after the push.
  /// The job must not start until `let_run` is called. From then on this function does not touch
  /// the group, which the job may destroy.
  TAKT_FAST_PATH void add_and_offer(Context& context, RawJob& raw_job,
                                    std::invocable auto let_run) noexcept {
    const Priority priority = raw_job.priority();
    JobDeque& deque = context.run_queues.tasks(priority);
    const JobDeque::Index position = deque.end();
    deque.push(&raw_job);
    if (cancel_out_decrement(context)) {
      full_fence();
    } else {
      is_in_own_job(context) ? count_ahead(context) : add_to_count();
      full_fence(AfterUpdate{});
    }
    index_.note(context, deque, position);
    notify_any_waiters(node());
    let_run();
    context.runtime.announce(context, priority);
  }

  /// Counts a job as finished. The thread must `flush_decrements` before it does anything else.
  void retire(Context& context) noexcept {
    if (context.scheduling.deferred.group != this) context.flush_decrements();
    context.scheduling.deferred = {this, context.scheduling.deferred.jobs + 1};
  }

  void subtract(Context& context, std::size_t parts) noexcept final;

  [[nodiscard]] bool is_idle() const noexcept { return parts_.load(seq_cst) == 0; }

  /// Whether a wait is taking its jobs out of order, so that their order no longer matters.
  [[nodiscard]] bool is_awaited() const noexcept { return awaited_.load(relaxed); }

  /// The first step of adding a member, and the only one that can fail. It counts the member.
  /// With a `cause`, the group hears of its end through `member_ended`.
  [[nodiscard]] Member& prepare_member(Context& context, const Task<>& task, Role role,
                                       RawJob* cause = nullptr);
  /// The second step, once the member's task has been submitted.
  void add_member(Context& context, Member& member) noexcept;
  /// Both steps, around submitting a new node that has one handle. If it throws, the node is
  /// cancelled and the handle dropped.
  void submit_member(Context& context, Admission admission, Node& node, Role role,
                     RawJob* cause = nullptr);
  /// Cancels those that it has launched, posted or been given, oldest first.
  void cancel_members(Context& context) noexcept override;
  void for_each_member(FunctionRef<void(Node&)> visit) final;
  /// Both steps, for a task that has been submitted. It may be another scheduler's.
  void adopt(Context& context, const Task<>& task, Role role) {
    add_member(context, prepare_member(context, task, role));
  }

  /// Whether some thread is between `prepare_member` and `add_member`.
  [[nodiscard]] bool is_adding_member() noexcept {
    const std::lock_guard lock{lock_};
    return static_cast<std::uint16_t>(members_prepared_.load(seq_cst)) != members_added_;
  }

  /// Calls `visit` on the members, newest first, while it gives true. It holds a lock meanwhile.
  void visit_members(std::predicate<Member&> auto visit) {
    const std::lock_guard lock{lock_};
    for (Member* at = members_.newest(); at != nullptr && visit(*at);) {
      at = LinkedList<Member>::older(*at);
    }
  }

  [[nodiscard]] bool is_cancelled() const noexcept {
    return cancelled_.load(seq_cst) || node().state().load().is_asked_to_stop();
  }

  /// Whether `complete_after` in a job delays that job's end, as in a task, or adds a member.
  [[nodiscard]] virtual bool collects_children() const noexcept { return false; }

  /// Whether it has a part that no waiter can find, which any other work may be needed to end.
  [[nodiscard]] virtual bool is_held_up_outside() noexcept { return index_.is_incomplete(); }

  /// Whether the object that launched it keeps a handle to it.
  [[nodiscard]] virtual bool has_owner() const noexcept { return false; }

  /// What `Task::get` refers to, and its end.
  virtual std::byte* result() noexcept { return nullptr; }
  virtual void destroy_result() noexcept {}

  void note(Status status) noexcept;
  void note(const std::exception_ptr& escaped) noexcept;

 protected:
  ~Group() = default;

  /// Adds the first parts. It counts as one itself meanwhile.
  virtual void start(Context& /*context*/) noexcept {}
  virtual void member_ended(Context& /*context*/, RawJob& /*cause*/, Status /*status*/) noexcept {}
  /// The last part has finished. By default, this ends the node with the outcome.
  virtual void finished(Context& context) noexcept;

  void set_cancelled(bool cancelled) noexcept { cancelled_.store(cancelled, seq_cst); }
  void set_awaited(bool awaited) noexcept { awaited_.store(awaited, relaxed); }  // only a hint
  /// Returns the outcome, and resets it.
  [[nodiscard]] Outcome take_outcome() noexcept;

 private:
  bool cancel_out_decrement(Context& context) const noexcept {
    if (context.scheduling.deferred.group != this || context.scheduling.deferred.jobs == 0)
      return false;
    --context.scheduling.deferred.jobs;
    return true;
  }
  [[nodiscard]] bool is_in_own_job(const Context& context) const noexcept {
    return context.activation != nullptr && context.activation->group() == this &&
           context.scheduling.deferred.jobs == 0;
  }
  // The surplus counts as deferred decrements. It delays nobody, as the running job keeps the group
  // from falling idle, and those are flushed with that job's own.
  void count_ahead(Context& context) noexcept {
    parts_.fetch_add(tuning::parts_counted_ahead, seq_cst);
    context.scheduling.deferred = {this, tuning::parts_counted_ahead - 1};
  }
  void add_to_count() noexcept {
    // For the thread that finishes the last part, which a waiter may overtake.
    if (parts_.fetch_add(1, seq_cst) == 0) node().retain();
  }

  // Read for every job.
  Atomic<bool> cancelled_{false};
  Atomic<bool> awaited_{false};
  Atomic<bool> eventful_{false};  // some part has failed or been cancelled

  JobIndex index_;

  alignas(cache_line) Atomic<std::size_t> parts_{0};
  ActivationList running_;
  Atomic<std::uint32_t> members_prepared_{0};
  SpinLock lock_;                    // guards the rest
  std::uint16_t members_added_ = 0;  // it wraps round, and is this small to fit in the cache line
  LinkedList<Member> members_;
  Outcome outcome_;
};

}  // namespace takt::detail
