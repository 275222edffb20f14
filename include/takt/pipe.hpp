#pragma once

#include "takt/detail/push_macros.hpp"

#include "takt/detail/export.hpp"
#include "takt/executor.hpp"

namespace takt {

class Scheduler;

/// A pipe's settings.
struct PipeOptions {
  /// How many of its tasks may run at once, at least 1.
  int width = 1;
  /// Shown in errors and reports. Must outlive the scheduler.
  const char* name = nullptr;
};

/// Runs tasks on any worker, but in order and only so many at a time. Cheap enough to have one for
/// each resource, in place of a lock.
///
/// Tasks start in the order in which they were queued, which for a dependant is when its
/// prerequisites have ended. Priority never changes that order: an urgent task hurries those ahead
/// of it. A place is freed when a body returns, and the next body in it sees what that one wrote.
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
