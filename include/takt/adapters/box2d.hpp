#pragma once

#include "takt/detail/push_macros.hpp"

/// @file
/// Runs Box2D 3.1 or 3.2 on takt. It includes nothing of Box2D's, and tells the two versions apart
/// by the type of `b2WorldDef::enqueueTask`.

#include <algorithm>
#include <array>
#include <atomic>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <thread>

#include "takt/options.hpp"
#include "takt/parallel_for.hpp"
#include "takt/scheduler.hpp"
#include "takt/task.hpp"

namespace takt {

namespace detail {
using Box2d31Callback = void(int begin, int end, std::uint32_t worker, void* context);
using Box2d31Enqueue = void*(Box2d31Callback*, int count, int min_range, void* context, void* user);
using Box2d32Callback = void(void* context);
using Box2d32Enqueue = void*(Box2d32Callback*, void* context, void* user);
}  // namespace detail

/// The `b2WorldDef` of Box2D 3.1 or 3.2.
template <class Def>
concept Box2dWorldDef = std::same_as<decltype(Def::enqueueTask), detail::Box2d31Enqueue*> ||
                        std::same_as<decltype(Def::enqueueTask), detail::Box2d32Enqueue*>;

/// What `Box2dTasks` may be told.
struct Box2dOptions {
  /// The name of its tasks and loops. Must last as long as the adapter.
  const char* name = "box2d";
  /// Their priority.
  Priority priority = Priority::normal;
  /// How many threads Box2D divides a step among, at most 64. 0 means the scheduler's present
  /// workers, and the thread that steps.
  int threads = 0;
};

/// Gives the tasks of one Box2D world to a scheduler's workers.
///
/// Any thread or task may call `b2World_Step`. The caller runs that step's tasks too, and nothing
/// else, so a step ends even if every worker is busy or there is none. The worker count may change
/// at any time. Worlds that step at the same time need an adapter each.
class Box2dTasks {
 public:
  /// Sets the worker count and the task callbacks in `def`; do not change them afterwards. The
  /// adapter must last for all the world's steps, and `scheduler` must outlive it.
  Box2dTasks(Scheduler& scheduler, Box2dWorldDef auto& def, Box2dOptions options = {})
      : scheduler_(scheduler), options_(options) {
    if (options_.threads <= 0) options_.threads = scheduler.workers() + 1;
    options_.threads = std::min(options_.threads, max_threads);
    def.workerCount = options_.threads;
    def.enqueueTask = enqueue;  // The overload that this version of Box2D calls.
    def.finishTask = finish;
    def.userTaskContext = this;
  }

  Box2dTasks(const Box2dTasks&) = delete;
  Box2dTasks& operator=(const Box2dTasks&) = delete;

 private:
  // Box2D 3.1's limit. 3.2 lowers the count to its own limit of 32.
  static constexpr int max_threads = 64;
  // Box2D 3.2's limit on the tasks of a step. 3.1 has fewer.
  static constexpr std::size_t max_jobs = 256;

  // One of Box2D's tasks. It has the callback of one version or the other.
  struct Job {
    detail::Box2d31Callback* callback_31 = nullptr;
    detail::Box2d32Callback* callback_32 = nullptr;
    void* context = nullptr;
  };
  // Whoever claims it first runs it: the thread that steps, or a worker that takes its invitation.
  struct QueuedJob {
    Job job;
    std::atomic<bool> is_claimed = false;
    Task<> invitation;
  };

  // Box2D 3.2 divides its loops into tasks by itself.
  static void* enqueue(detail::Box2d32Callback* callback, void* context, void* user) noexcept {
    return static_cast<Box2dTasks*>(user)->queue({.callback_32 = callback, .context = context});
  }

  // Box2D 3.1 waits for each loop straight away, so a loop runs here. Null says that it has ended.
  static void* enqueue(detail::Box2d31Callback* callback, int count, int min_range, void* context,
                       void* user) noexcept {
    Box2dTasks& self = *static_cast<Box2dTasks*>(user);
    if (count == 1) return self.queue({.callback_31 = callback, .context = context});

    const LoopOptions options{.name = self.options_.name,
                              .priority = self.options_.priority,
                              .grain = static_cast<std::size_t>(min_range),
                              .max_slots = static_cast<std::size_t>(self.options_.threads)};
    const auto body = [&](Chunk chunk) { self.run_chunk(callback, chunk, context); };
    parallel_for_chunks(self.scheduler_, options, count, detail::adapt(callback, body));
    return nullptr;
  }

  // Box2D queues a task for each thread and then waits for the first. A plain wait would leave the
  // caller idle beside the others, so the caller runs them. It must go oldest first: the solver's
  // later tasks spin until its first has ended.
  static void finish(void* handle, void* user) noexcept {
    if (handle == nullptr) return;
    Box2dTasks& self = *static_cast<Box2dTasks*>(user);
    QueuedJob& awaited = *static_cast<QueuedJob*>(handle);
    while (self.has_untried() && !has_ended(awaited)) self.try_oldest();
    awaited.invitation.wait();
    awaited.invitation = {};
    if (++self.finished_ == self.queued_) self.queued_ = self.tried_ = self.finished_ = 0;
  }

  QueuedJob* queue(const Job& job) {
    if (queued_ == max_jobs) {
      while (has_untried()) try_oldest();
      run(job);
      return nullptr;
    }
    QueuedJob& queued = jobs_[queued_++];
    queued.job = job;
    queued.is_claimed = false;
    queued.invitation = scheduler_.launch({options_.name, options_.priority}, [this, &queued] {
      if (!queued.is_claimed.exchange(true)) run(queued.job);
    });
    return &queued;
  }

  [[nodiscard]] bool has_untried() const { return tried_ < queued_; }

  // An invitation can also end without running its job, since shutdown cancels it.
  [[nodiscard]] static bool has_ended(const QueuedJob& queued) {
    return queued.invitation.status() != Status::pending && queued.is_claimed;
  }

  void try_oldest() {
    QueuedJob& queued = jobs_[tried_++];
    if (queued.is_claimed.exchange(true)) return;
    run(queued.job);
    // Left in the queue, the empty invitation would make a later wait lend its core for nothing.
    queued.invitation.wait();
  }

  void run(const Job& job) {
    if (job.callback_32 != nullptr) {
      job.callback_32(job.context);
    } else {
      run_chunk(job.callback_31, {.begin = 0, .end = 1}, job.context);
    }
  }

  // Box2D 3.1 wants a worker index that no other thread is using. The chunk's slot is only a first
  // guess, because single tasks run beside a loop.
  void run_chunk(detail::Box2d31Callback* callback, Chunk chunk, void* context) {
    std::size_t index = chunk.slot;
    while (is_index_taken_[index].exchange(true)) {
      index = (index + 1) % static_cast<std::size_t>(options_.threads);
      if (index == chunk.slot) std::this_thread::yield();
    }
    callback(static_cast<int>(chunk.begin), static_cast<int>(chunk.end),
             static_cast<std::uint32_t>(index), context);
    is_index_taken_[index] = false;
  }

  Scheduler& scheduler_;
  Box2dOptions options_;
  std::array<std::atomic<bool>, max_threads> is_index_taken_{};
  std::array<QueuedJob, max_jobs> jobs_{};

  // Only the thread that steps uses these. All return to 0 whenever no job is outstanding.
  std::size_t queued_ = 0;    // The jobs in use, oldest first.
  std::size_t tried_ = 0;     // Those of them that it has tried to claim.
  std::size_t finished_ = 0;  // Those that Box2D has waited for.
};

}  // namespace takt

#include "takt/detail/pop_macros.hpp"
