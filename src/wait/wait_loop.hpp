#pragma once

#include <cstdint>

#include "core/spin.hpp"
#include "core/stack.hpp"
#include "os/os.hpp"
#include "pool/worker_pool.hpp"
#include "takt/detail/function_ref.hpp"
#include "thread/context.hpp"
#include "wait/blocked_wait.hpp"
#include "wait/needed_work.hpp"
#include "wait/rescue.hpp"
#include "wait/search.hpp"

namespace takt::detail {

struct WaitOptions {
  /// With a deadline the wait runs nothing, unless there are no workers.
  os::Deadline deadline = os::never;
  /// For `NamedThread::run_until`: the calling thread's context in that named thread's scheduler.
  Context* serves_all_of = nullptr;
  /// An exception would end the program, so the wait throws only if nothing else can end it.
  bool in_destructor = false;
};

enum class WaitEnd : std::uint8_t {
  reached,
  timed_out,
  gave_up,  ///< Shutdown found that it would never end.
};

/// What a thread does until its goal is reached: needed work; other work, if the goal is held up by
/// something that takt cannot see behind; and otherwise sleep, with its core lent.
class WaitLoop {
 public:
  /// Needs an `EntryScope`. `goal` and `fork` are as for `Search`.
  WaitLoop(Context& context, Node& goal, ForkJob* fork, FunctionRef<bool()> is_reached,
           const WaitOptions& options);
  ~WaitLoop() { context_.flush_decrements(); }
  WaitLoop(const WaitLoop&) = delete;
  WaitLoop& operator=(const WaitLoop&) = delete;

  WaitEnd run();

 private:
  [[nodiscard]] bool is_timed() const noexcept { return options_.deadline != os::never; }
  [[nodiscard]] bool is_over() const;
  /// A wait with a deadline leaves all work to the workers, if there are any.
  [[nodiscard]] bool helps() const noexcept { return powers_.stands_in || !is_timed(); }
  [[nodiscard]] WaitPowers present_powers() const noexcept;

  bool work();
  bool do_other_work();
  void check_for_deadlock();
  [[noreturn]] void refuse_to_nest() const;
  [[nodiscard]] bool has_taker_for_core(const Spin& spin) const noexcept;
  void sleep();
  [[nodiscard]] bool may_sleep(bool awaits_posts, bool awaits_pool_work);
  [[nodiscard]] bool keeps_place(bool is_held_up_outside) const noexcept;
  void block(bool is_held_up_outside);
  bool poll_for_rescue(os::Deadline now) noexcept;
  void sleep_until(os::Deadline deadline) noexcept;

  Context& context_;
  Context* home_;  // where the thread is a worker or a named thread, of whichever scheduler
  Node& goal_;
  bool is_for_helpers_;
  FunctionRef<bool()> is_reached_;
  WaitOptions options_;
  StackRoom stack_;
  WorkerPool::Health pool_health_ = WorkerPool::Health::running;  // as of its last sleep
  WaitPowers powers_;
  Search search_;
  BlockedWait blocked_;
  Rescue rescue_;
  // What the last look at the thread's queues saw, here and at home.
  bool has_own_work_ = false;
  bool has_home_work_ = false;
  bool has_checked_for_deadlock_ = false;
};

}  // namespace takt::detail
