#pragma once

#include <functional>

#include "os/os.hpp"
#include "runtime/context.hpp"
#include "runtime/roster.hpp"

namespace takt::detail {

/// A thread that lives from its first use until shutdown: a worker, or the one for timers.
class OwnThread {
 public:
  explicit OwnThread(Runtime& runtime);

  [[nodiscard]] Context& context() const noexcept { return *context_; }

  /// Runs `loop` on a new thread, between the user's hooks and inside a `Presence`.
  /// @throws Error if the OS refuses; it can then be tried again.
  void start(ThreadInfo info, std::function<void()> loop);
  void join() noexcept;

 private:
  void main(const std::function<void()>& loop) noexcept;

  Context* context_;
  Player* player_ = nullptr;
  Atomic<bool> is_running_{false};
  Roster::Entry entry_;
  os::Thread thread_;
};

}  // namespace takt::detail
