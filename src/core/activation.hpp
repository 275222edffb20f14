#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>

#include "core/probe.hpp"
#include "sync/spin_lock.hpp"
#include "task/job.hpp"
#include "task/node.hpp"
#include "thread/context.hpp"

namespace takt::detail {

/// User code on a thread's stack: one piece of it, or a graph's nodes in turn. It is what
/// `this_task` asks.
class [[nodiscard]] Activation {
 public:
  /// A task, a posted body or a command, described by `job`. It came from `queue` or the pool, and
  /// may be a piece of `group`.
  Activation(Context& context, Job& job, OrderedQueue* queue, Group* group) noexcept
      : Activation(context, job, nullptr, this, queue, group) {}

  /// A piece of a join or loop that was called within `origin`, which is null outside any task. The
  /// origin is on another thread's stack, and lasts while this piece is unfinished.
  Activation(Context& context, Job& raw_job, Activation* origin) noexcept
      : Activation(context, raw_job, origin, origin != nullptr ? origin->task_ : nullptr, nullptr,
                   nullptr) {}

  ~Activation() {
    context_->activation = below_;
    context_->fork_priority = outer_fork_priority_;
  }
  Activation(const Activation&) = delete;
  Activation& operator=(const Activation&) = delete;

  /// Counts the job as run, and lets probes see it for as long as the result lives. This must be
  /// the thread's innermost activation.
  Probe show() const noexcept {
    context_->counters.tasks.add();
    return {*context_, task_ == this ? Mark::task_began : Mark::help_began, job_};
  }

  /// The same around one call, for less than a `Probe` costs.
  TAKT_FAST_PATH void call(Context& context, void (*body)(std::byte*), std::byte* storage) const {
    if (context.trace_flags().any()) [[unlikely]] {
      return call_shown(body, storage);
    }
    context.counters.tasks.add();
    body(storage);
  }

  /// Goes on to another piece of the same group. Other threads read the job only while its body
  /// runs.
  void switch_to(Context& context, RawJob& raw_job) noexcept {
    job_ = &raw_job;
    context.fork_priority = fork_priority_of(context, raw_job);
  }

  [[nodiscard]] Job& job() const noexcept { return *job_; }
  [[nodiscard]] OrderedQueue* queue() const noexcept { return queue_; }
  [[nodiscard]] Activation* below() const noexcept { return below_; }
  [[nodiscard]] Activation* origin() const noexcept { return origin_; }
  /// The activation that `this_task` means: this one, or the root of its origins, or null.
  [[nodiscard]] Activation* task() const noexcept { return task_; }

  [[nodiscard]] Node* node() const noexcept {
    return job_->kind() != Job::Kind::raw_job ? static_cast<Node*>(job_) : nullptr;
  }
  [[nodiscard]] Group* group() const noexcept { return group_; }

  /// Adds a `complete_after` child. Any of the task's pieces may call it, with its own context.
  void add_child(Context& context, const Task<>& child);

  [[nodiscard]] bool has_children() const noexcept { return children_edge_ != nullptr; }
  /// After the body has returned. The tail's edge holds a handle to a task that ends with the last
  /// child.
  [[nodiscard]] ChildrenEdge* take_children() noexcept {
    return std::exchange(children_edge_, nullptr);
  }

 private:
  Activation(Context& context, Job& job, Activation* origin, Activation* task, OrderedQueue* queue,
             Group* group) noexcept
      : context_(&context),
        job_(&job),
        below_(std::exchange(context.activation, this)),
        origin_(origin),
        task_(task),
        queue_(queue),
        group_(group),
        outer_fork_priority_(std::exchange(context.fork_priority, fork_priority_of(context, job))) {
  }

  static Priority fork_priority_of(const Context& context, const Job& job) noexcept {
    return std::min(job.priority(), context.waiter_priority);
  }

  TAKT_SLOW_PATH void call_shown(void (*body)(std::byte*), std::byte* storage) const {
    const Probe probe = show();
    body(storage);
  }

  Context* context_;
  Job* job_;
  Activation* below_;
  Activation* origin_;
  Activation* task_;
  OrderedQueue* queue_;
  Group* group_;
  ChildrenEdge* children_edge_ = nullptr;
  SpinLock children_lock_;
  Priority outer_fork_priority_;
};

}  // namespace takt::detail
