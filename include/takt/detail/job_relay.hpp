#pragma once

#include <algorithm>
#include <concepts>
#include <mutex>
#include <span>
#include <vector>

#include "takt/options.hpp"
#include "takt/scheduler.hpp"
#include "takt/task_group.hpp"
#include "takt/this_task.hpp"

namespace takt::detail {

/// Another library's job, with a reference count. Only the first call of `Execute` runs it.
template <class Job>
concept RelayedJob = requires(Job& job) {
  job.AddRef();
  job.Release();
  job.Execute();
  { job.IsDone() } -> std::convertible_to<bool>;
};

/// A `JobRelay`'s wrapper for jobs that need nothing set up on their thread.
struct NoJobWrapper {
  void run(const Scheduler& /*scheduler*/, const auto& work) { work(); }
};

/// Gets another library's jobs run by a scheduler's workers, while that library's own threads may
/// run the same jobs first. Each task runs its jobs inside a call of `Wrapper::run`.
template <RelayedJob Job, class Wrapper = NoJobWrapper>
class JobRelay {
 public:
  /// `scheduler` and `wrapper` must outlive the relay. `options` apply to its tasks.
  JobRelay(Scheduler& scheduler, TaskOptions options, Wrapper& wrapper)
      : scheduler_(scheduler), options_(options), wrapper_(wrapper), runners_(scheduler) {}

  /// Takes a reference to each job, and has a worker execute it.
  void queue(std::span<Job* const> jobs) {
    int wanted = 0;
    {
      const std::scoped_lock lock{mutex_};
      for (Job* job : jobs) {
        ready_.push_back(job);
        job->AddRef();
      }
      wanted = std::clamp(scheduler_.workers() - runner_count_, 0, static_cast<int>(jobs.size()));
      runner_count_ += wanted;
    }
    for (; wanted > 0; --wanted) post_runner();
  }

  /// Gives back the references to queued jobs that some other thread has run.
  void release_done() {
    const std::scoped_lock lock{mutex_};
    std::erase_if(ready_, [](Job* job) {
      if (!job->IsDone()) return false;
      job->Release();
      return true;
    });
  }

  /// Runs or waits for every queued job. The owner must call this before destroying the relay.
  void finish() {
    runners_.cancel();
    runners_.wait();
    while (run_next()) {
    }
  }

 private:
  void post_runner() {
    runners_.post(options_, [this] { wrapper_.run(scheduler_, [this] { run_jobs(); }); });
  }

  void run_jobs() {
    while (run_next()) {
      if (this_task::should_yield()) {
        post_runner();
        return;
      }
    }
  }

  // Finding no job and retiring are one step, so that `queue` never counts on a runner that will
  // not look again.
  bool run_next() {
    std::unique_lock lock{mutex_};
    if (ready_.empty()) {
      --runner_count_;
      return false;
    }
    Job* const job = ready_.front();
    ready_.erase(ready_.begin());
    lock.unlock();
    job->Execute();
    job->Release();
    return true;
  }

  Scheduler& scheduler_;
  TaskOptions options_;
  Wrapper& wrapper_;

  std::mutex mutex_;
  std::vector<Job*> ready_;  // Oldest first.
  int runner_count_ = 0;     // Queued or running.

  TaskGroup runners_;
};

}  // namespace takt::detail
