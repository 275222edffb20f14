#pragma once

#include <mutex>

#include "os/os.hpp"
#include "task/job.hpp"
#include "thread/context.hpp"

namespace takt::detail {

/// What the blocked waits of one scheduler share, as its watchdog.
class Watchdog {
 public:
  /// Held while a report is made. Waits that are overdue together block here, so all are in it.
  std::mutex mutex;
  Atomic<os::Deadline> last{};
};

/// A thread that has nothing to do until a node ends, or until the helpers of its loop or join have
/// finished. While the thread sleeps, whoever holds its context's `blocked_lock` may read this
/// object, its subject and the thread's activations.
class BlockedWait {
 public:
  BlockedWait(Context& context, Job& subject) noexcept : context_(&context), subject_(&subject) {}

  /// Like `detail::sleep`. It is also the watchdog: once the wait has been blocked for too long,
  /// the thread wakes to log the wait report.
  bool sleep(os::Deadline deadline = os::never) noexcept;
  /// The thread has found work, so the watchdog's time starts again at its next sleep.
  void reset() noexcept { since_ = {}; }
  /// For a wait with a time-out, which cannot hang.
  void excuse() noexcept { is_excused_ = true; }

  [[nodiscard]] bool is_excused() const noexcept { return is_excused_; }
  [[nodiscard]] Job& subject() const noexcept { return *subject_; }
  [[nodiscard]] const Activation* activation() const noexcept { return activation_; }
  [[nodiscard]] os::Deadline since() const noexcept { return since_; }

 private:
  [[nodiscard]] os::Deadline alarm() const noexcept;
  void raise_alarm() noexcept;

  Context* context_;
  Job* subject_;
  const Activation* activation_ = context_->activation;
  os::Deadline since_;
  bool is_excused_ = false;
};

}  // namespace takt::detail
