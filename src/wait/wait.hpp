#pragma once

#include <cstdint>

#include "os/os.hpp"
#include "task/node.hpp"
#include "thread/context.hpp"
#include "wait/blocked_wait.hpp"
#include "wait/search.hpp"

namespace takt::detail {

/// One call that waits for a node, or for a group to be idle. It decides what the thread does
/// meanwhile: related work, its own queues, the pool's work if there are no workers, or sleep.
class Wait {
 public:
  enum class End : std::uint8_t {
    reached,
    timed_out,
    gave_up,  ///< Shutdown found it in a deadlock.
  };

  /// Needs a `EntryScope`. With a deadline it runs nothing, unless there are no workers.
  Wait(Context& context, Node& goal, os::Deadline deadline = os::never) noexcept
      : context_(context),
        related_(context, goal, deadline),
        blocked_(context, goal),
        deadline_(deadline) {
    if (is_timed()) blocked_.excuse();
  }

  /// @throws Error if the goal depends on the caller's returning.
  End run();

 private:
  [[nodiscard]] bool is_timed() const noexcept { return deadline_ != os::never; }
  [[nodiscard]] bool has_workers() const noexcept;
  [[nodiscard]] bool has_stack_to_spare() const noexcept;
  void let_follower_catch_up() const noexcept;
  bool do_some_work();
  [[nodiscard]] bool sleep();

  Context& context_;
  Context* home_ = nullptr;  // where the thread is a worker or a named thread, if anywhere
  Search related_;
  BlockedWait blocked_;
  os::Deadline deadline_;
  unsigned rounds_ = 0;
};

}  // namespace takt::detail
