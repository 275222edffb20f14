#pragma once

#include "base/atomic.hpp"
#include "os/os.hpp"
#include "thread/context.hpp"
#include "thread/thread_registry.hpp"

namespace takt::detail {

/// A thread that takt starts for itself: a worker, one for blocking tasks, or the one for timers.
/// Once it has ended and been joined, it can be started again, with the same context.
class ManagedThread {
 public:
  /// What the thread does.
  class Work {
   public:
    Work(const Work&) = delete;
    Work& operator=(const Work&) = delete;

    /// First and last on the thread. `set_up` returns before the thread counts as started.
    virtual void set_up() noexcept {}
    virtual void tear_down() noexcept {}
    /// Between the user's hooks, and inside an `EntryScope`.
    virtual void run() noexcept = 0;
    /// After the thread has left the registry. True makes it join again, and `run` once more.
    [[nodiscard]] virtual bool is_needed_again() noexcept { return false; }

   protected:
    Work() = default;
    ~Work() = default;
  };

  ManagedThread(Runtime& runtime, ThreadInfo info, Work& work);

  [[nodiscard]] Context& context() const noexcept { return *context_; }
  [[nodiscard]] ThreadRole role() const noexcept { return entry_.info.role; }

  /// @throws Error if the OS refuses; it can then be tried again.
  void start();
  void join() noexcept;

 private:
  void main() noexcept;

  Context* context_;
  Work* work_;
  Participant* participant_ = nullptr;
  Atomic<bool> is_running_{false};
  ThreadRegistry::Entry entry_;
  os::Thread thread_;
};

}  // namespace takt::detail
