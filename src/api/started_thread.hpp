#pragma once

#include <cstdint>
#include <memory>
#include <mutex>

#include "base/atomic.hpp"
#include "thread/context.hpp"

namespace takt::detail {

/// The OS thread that `NamedThread::start` creates, from its start until it is joined. Any thread
/// may call any member at any time.
class StartedThread {
 public:
  explicit StartedThread(NamedState& named) noexcept : named_(&named) {}

  void start();
  /// Waits for the tasks that are queued, and for so many `later_generations` of the tasks that
  /// they post to the same thread. Then ends the thread.
  void stop(std::uint32_t later_generations = 0);
  /// Ends the thread after its present task, without waiting for what is queued.
  void join() noexcept;
  /// For a `NamedThread` that is destroyed while its thread cannot end: the thread retires the
  /// state as it ends, and whoever takes the state next, or shutdown, joins it. False if it has
  /// ended.
  [[nodiscard]] bool leave_to_retire() noexcept;

 private:
  struct Run;

  std::shared_ptr<Run> present_run();
  void main(Run& run);
  void set_up(Context& context);
  void ask_to_end(Run& run) noexcept;
  void join(const std::shared_ptr<Run>& run) noexcept;

  NamedState* named_;

  std::mutex mutex_;  // guards `run_`; never held across a wait, in which the caller may come back
  std::shared_ptr<Run> run_;
};

}  // namespace takt::detail
