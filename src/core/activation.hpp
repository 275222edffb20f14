#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>

#include "core/probe.hpp"
#include "core/runtime.hpp"
#include "core/sleep.hpp"
#include "sync/spin_lock.hpp"
#include "task/activation_node.hpp"
#include "task/group_base.hpp"
#include "task/job.hpp"
#include "task/route.hpp"
#include "thread/context.hpp"

namespace takt::detail {

/// The record of user code that is running on a thread's stack: one job, or several nodes of a
/// graph, one after another. The functions of `this_task` read the innermost one.
class [[nodiscard]] Activation {
 public:
  /// A task that the thread has claimed.
  Activation(Context& context, Node& task) noexcept
      : Activation(context, task, task.state().load().priority(), nullptr, this, task.queue(),
                   nullptr) {}

  /// A posted body or a command, described by `job`. It came from `queue` or the pool, and may be a
  /// job of `group`.
  Activation(Context& context, RawJob& job, OrderedQueue* queue, GroupBase* group) noexcept
      : Activation(context, job, job.priority(), nullptr, this, queue, group) {}

  /// A part of a join or a loop that another thread has called.
  Activation(Context& context, ForkJob& fork) noexcept
      : Activation(context, fork, fork.priority(), &fork.origin(),
                   task_of(fork.origin().activation()), nullptr, nullptr) {}

  ~Activation() {
    if (published_ != nullptr) [[unlikely]] {
      withdraw();
    }
    context_->activation = below_;
    context_->scheduling.fork_priority = outer_fork_priority_;
  }
  Activation(const Activation&) = delete;
  Activation& operator=(const Activation&) = delete;

  /// What other threads can see of the calling thread's innermost activation, or of its top level.
  /// The first call publishes that, and throws what the memory resource throws.
  TAKT_FAST_PATH static ActivationNode& publish(Context& context) {
    ActivationNode* const known = published(context);
    return known != nullptr ? *known : publish_stack(context);
  }
  /// What `publish` has given, or null if it has not been called for this activation.
  [[nodiscard]] static ActivationNode* published(const Context& context) noexcept {
    return context.activation != nullptr ? context.activation->published_
                                         : context.waiting.top_level.load(relaxed);
  }
  static ActivationNode& publish_top_level(Context& context);

  /// Counts the job as run, and lets probes see it for as long as the result lives.
  Probe show() const noexcept {
    context_->trace.counters.tasks.add();
    return {*context_, task_ == this ? Mark::task_began : Mark::help_began, job_, group_, queue_};
  }

  /// Counts and shows the job around one call of its body, which costs less than `show`.
  TAKT_FAST_PATH void call(Context& context, void (*body)(std::byte*), std::byte* storage) const {
    if (context.trace.flags().any()) [[unlikely]] {
      return call_shown(body, storage);
    }
    context.trace.counters.tasks.add();
    body(storage);
  }

  /// Goes on to another job of the same group. Other threads read the job only while its body runs.
  void switch_to(Context& context, RawJob& job) noexcept {
    job_ = &job;
    context.scheduling.fork_priority = fork_priority_for(context, job.priority());
  }

  [[nodiscard]] Job& job() const noexcept { return *job_; }
  [[nodiscard]] OrderedQueue* queue() const noexcept { return queue_; }
  [[nodiscard]] GroupBase* group() const noexcept { return group_; }
  [[nodiscard]] Activation* below() const noexcept { return below_; }
  /// The activation that `this_task` means: this one, or the one that forked it, or null.
  [[nodiscard]] Activation* task() const noexcept { return task_; }
  /// That of its task, or outside any task, its own.
  [[nodiscard]] Label task_label() const noexcept {
    return (task_ != nullptr ? task_ : this)->job_->label();
  }
  [[nodiscard]] Node* node() const noexcept {
    return job_->kind() != Job::Kind::raw_job ? static_cast<Node*>(job_) : nullptr;
  }

  /// The priority that its job has now.
  [[nodiscard]] Priority priority() const noexcept {
    return node() != nullptr ? node()->state().load().priority() : job_->priority();
  }

  /// The task's `complete_after` children, which any thread that helps it may add to under the
  /// lock. The edge holds a handle to a task that ends with the last child.
  struct Children {
    ChildrenEdge* edge = nullptr;
    SpinLock lock;
  };
  [[nodiscard]] Children& children() noexcept { return children_; }
  [[nodiscard]] bool has_children() const noexcept { return children_.edge != nullptr; }
  /// Lets the task's waiters run its children while its body still runs. The task must have a node,
  /// and have been published. `context` is the calling thread's.
  void show_last_child(Context& context, Node& child) noexcept;
  /// After the body has returned.
  [[nodiscard]] ChildrenEdge* take_children() noexcept {
    return std::exchange(children_.edge, nullptr);
  }

 private:
  Activation(Context& context, Job& job, Priority priority, ActivationNode* origin,
             Activation* task, OrderedQueue* queue, GroupBase* group) noexcept
      : context_(&context),
        job_(&job),
        below_(std::exchange(context.activation, this)),
        origin_(origin),
        task_(task),
        queue_(queue),
        group_(group),
        outer_fork_priority_(std::exchange(context.scheduling.fork_priority,
                                           fork_priority_for(context, priority))) {}

  static Activation* task_of(const Activation* activation) noexcept {
    return activation != nullptr ? activation->task_ : nullptr;
  }
  static Priority fork_priority_for(const Context& context, Priority own) noexcept {
    return std::min(own, context.scheduling.waiter_priority);
  }

  static ActivationNode& publish_stack(Context& context);
  void link_to_owners() noexcept;
  void withdraw() noexcept;
  void call_shown(void (*body)(std::byte*), std::byte* storage) const;

  Context* context_;
  Job* job_;
  Activation* below_;
  ActivationNode* origin_;
  Activation* task_;
  OrderedQueue* queue_;
  GroupBase* group_;
  ActivationNode* published_ = nullptr;
  Children children_;
  Priority outer_fork_priority_;
};

/// After `count` pushes to a deque of forks: tells those who wait for the activation that forked,
/// and the workers, as `Runtime::spread` does.
TAKT_FAST_PATH void announce_fork(Context& context, ActivationNode& origin, Priority priority,
                                  int count = 1, int searchers = 1) noexcept {
  full_fence();
  notify_any_waiters(origin);
  context.runtime.spread(context, priority, count, searchers);
}

}  // namespace takt::detail
