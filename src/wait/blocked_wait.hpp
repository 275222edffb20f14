#pragma once

#include <mutex>

#include "os/os.hpp"
#include "task/job.hpp"
#include "thread/context.hpp"

namespace takt::detail {

/// What the stalls of one scheduler share, as its watchdog.
class Watchdog {
 public:
  /// Held while a report is made. Stalls that are due together wait for it, and so are still in it.
  std::mutex mutex;
  Atomic<os::Deadline> last{};
};

/// A thread that has nothing to do until a node ends, or until the helpers that have a piece of its
/// loop or join do. While it sleeps, the holder of its context's inspection lock may read this, the
/// subject and the activations.
class BlockedWait {
 public:
  BlockedWait(Context& context, Job& subject) noexcept : context_(&context), subject_(&subject) {}

  /// Like `Context::sleep`. It is also the watchdog: once the stall has lasted too long, the thread
  /// wakes to log the wait report.
  void sleep(os::Deadline deadline = os::never) noexcept;
  /// The thread has found work, so its next sleep begins a new stall.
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
