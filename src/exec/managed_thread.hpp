#pragma once

#include <functional>

#include "os/os.hpp"
#include "thread/context.hpp"
#include "thread/thread_registry.hpp"

namespace takt::detail {

/// A thread that lives from its first use until shutdown: a worker, or the one for timers.
class ManagedThread {
 public:
  explicit ManagedThread(Runtime& runtime);

  [[nodiscard]] Context& context() const noexcept { return *context_; }

  /// Runs `loop` on a new thread, between the user's hooks and inside a `EntryScope`.
  /// @throws Error if the OS refuses; it can then be tried again.
  void start(ThreadInfo info, std::function<void()> loop);
  void join() noexcept;

 private:
  void main(const std::function<void()>& loop) noexcept;

  Context* context_;
  Participant* participant_ = nullptr;
  Atomic<bool> is_running_{false};
  ThreadRegistry::Entry entry_;
  os::Thread thread_;
};

}  // namespace takt::detail
