#pragma once

#include "takt/detail/push_macros.hpp"

#include <cstdint>

#include "takt/detail/export.hpp"
#include "takt/executor.hpp"

namespace takt {

class Scheduler;

/// Which of a pipe's queued tasks starts next.
enum class PipeOrder : std::uint8_t {
  fifo,      ///< The one that was queued first. An urgent task hurries those ahead of it.
  priority,  ///< The most urgent, and of those the one that has been queued longest at that
             ///< priority.
};

/// A pipe's settings.
struct PipeOptions {
  /// How many of its tasks may run at once, at least 1.
  int width = 1;
  /// Shown in errors and reports. The pipe keeps a copy.
  const char* name = nullptr;
  /// Whether an urgent task overtakes others.
  PipeOrder order = PipeOrder::fifo;
};

/// Runs tasks on any worker, but in order and only so many at a time. Cheap enough to have one for
/// each resource, in place of a lock.
///
/// A task is queued when its prerequisites have ended. A place is freed when a body returns, and
/// the next body in it sees what that one wrote.
class TAKT_API Pipe : public Executor {
 public:
  /// An empty pipe.
  /// @throws Error if the width is less than 1.
  explicit Pipe(Scheduler& scheduler, PipeOptions options = {});
  /// Waits for its tasks. If one of them destroys the pipe, this returns at once, and the rest
  /// still run in order.
  ~Pipe();
};

}  // namespace takt

#include "takt/detail/pop_macros.hpp"
