#pragma once

#include <atomic>
#include <functional>

#include "harness/contest.hpp"
#include "harness/timing.hpp"
#include "workloads/flood.hpp"
#include "workloads/loops.hpp"

namespace bench {

/// Notes when a task starts.
class alignas(cache_line) Stamp {
 public:
  /// The task's whole body.
  void mark();
  /// Spins until it has been marked, by another thread, and starts afresh.
  Clock::time_point await();

 private:
  std::atomic<Clock::rep> ticks_{0};
};

/// Submits a task that marks the stamp on another thread.
using SubmitStamp = std::function<void(Stamp&)>;

/// The time from submitting a task to its start, 200 µs after the last one, inside a frame.
Measures wake(const Run& run, const SubmitStamp& submit,
              const FrameScope& in_frame = Looper{}.in_frame);

/// The same for a task of high priority, while background jobs flood the pool.
Measures urgent(const Run& run, const SubmitStamp& submit, const Background& background);

/// A short task that a thread waits for, and long jobs that have nothing to do with it.
class Errand {
 public:
  explicit Errand(const Run& run);

  /// The awaited task's body, which takes 5 ms.
  void run_short();
  /// Spins until that has started.
  void await_start() const;
  /// Enough to leave one queued when every idle worker has taken one.
  [[nodiscard]] int long_jobs() const { return long_jobs_; }
  /// A long job's body, which takes 200 ms, or ends early once the wait has returned.
  void run_long() const;
  /// To be called as the wait returns.
  void wait_returned();

  /// From the short task's start until the wait returned.
  [[nodiscard]] Clock::duration waited() const { return returned_at_ - started_at_; }

 private:
  int long_jobs_;
  Clock::time_point started_at_;
  Clock::time_point returned_at_;
  std::atomic<bool> started_{false};
  std::atomic<bool> finished_{false};
  std::atomic<bool> returned_{false};
};

/// `run_errand` submits the short task, awaits its start, submits the long jobs, waits for the
/// short task in the scheduler's default way, says so, and waits for the rest.
Measures wait(const Run& run, const std::function<void(Errand&)>& run_errand);

/// Runs one loop, lets the threads settle, then counts their `wake_ups` and `cpu` time a second.
Measures idle(const Run& run, const Looper& looper);

}  // namespace bench
