#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>

#include "runtime/context.hpp"
#include "runtime/probe.hpp"
#include "sync/spin_lock.hpp"
#include "task/job.hpp"
#include "task/node.hpp"

namespace takt::detail {

/// One piece of user code on a thread's stack. It is what `this_task` asks.
class [[nodiscard]] Activation {
 public:
  /// A task, a posted body or a command, described by `job`, which came from `queue` or the pool.
  Activation(Context& context, Job& job, OrderedQueue* queue = nullptr) noexcept
      : Activation(context, job, nullptr, this, queue) {
    context.meter.tasks.add();
    probe_.begin(context, Mark::task_began, &job);
  }

  /// The same within a task that is only its wrapper, and is what probes see.
  struct Unseen {};
  Activation(Context& context, Job& job, OrderedQueue* queue, Unseen /*tag*/) noexcept
      : Activation(context, job, nullptr, this, queue) {}

  /// A piece of a join or loop that was called within `origin`, which is null outside any task. The
  /// origin is on another thread's stack, and lasts while this piece is unfinished.
  Activation(Context& context, Job& piece, Activation* origin) noexcept
      : Activation(context, piece, origin, origin != nullptr ? origin->task_ : nullptr, nullptr) {
    context.meter.tasks.add();
    probe_.begin(context, Mark::help_began, &piece);
  }

  ~Activation() {
    context_->activation = below_;
    context_->fork_priority = outer_fork_priority_;
  }
  Activation(const Activation&) = delete;
  Activation& operator=(const Activation&) = delete;

  [[nodiscard]] Job& job() const noexcept { return *job_; }
  [[nodiscard]] OrderedQueue* queue() const noexcept { return queue_; }
  [[nodiscard]] Activation* below() const noexcept { return below_; }
  [[nodiscard]] Activation* origin() const noexcept { return origin_; }
  /// The activation that `this_task` means: this one, or the root of its origins, or null.
  [[nodiscard]] Activation* task() const noexcept { return task_; }

  [[nodiscard]] Node* node() const noexcept {
    return job_->kind() != Job::Kind::piece ? static_cast<Node*>(job_) : nullptr;
  }
  [[nodiscard]] Crew* crew() const noexcept { return Piece::crew_of(*job_); }

  /// Adds a `complete_after` child. Any of the task's pieces may call it, with its own context.
  void add_child(Context& context, const Task<>& child);

  /// After the body has returned. The edge holds a handle to a task that ends with the last child.
  [[nodiscard]] Tail* tail() const noexcept { return tail_; }

 private:
  Activation(Context& context, Job& job, Activation* origin, Activation* task,
             OrderedQueue* queue) noexcept
      : context_(&context),
        job_(&job),
        below_(std::exchange(context.activation, this)),
        origin_(origin),
        task_(task),
        queue_(queue),
        outer_fork_priority_(std::exchange(context.fork_priority,
                                           std::min(job.priority(), context.waiter_priority))) {}

  Context* context_;
  Job* job_;
  Activation* below_;
  Activation* origin_;
  Activation* task_;
  OrderedQueue* queue_;
  Probe probe_;
  Tail* tail_ = nullptr;
  SpinLock tail_lock_;
  Priority outer_fork_priority_;
};

}  // namespace takt::detail
