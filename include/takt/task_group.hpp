#pragma once

#include "takt/detail/push_macros.hpp"

#include "takt/detail/export.hpp"
#include "takt/executor.hpp"

namespace takt {

class Scheduler;

/// Pool tasks that are waited for and cancelled together. Members may add more members.
class TAKT_API TaskGroup : public Executor {
 public:
  /// An empty group.
  explicit TaskGroup(Scheduler& scheduler);
  /// Waits. An exception that no `wait` has rethrown goes to `Config::on_error`. If a member
  /// destroys the group, this returns at once, and the other members still run.
  ~TaskGroup();

  /// Returns when every member has ended, running them meanwhile. The group is then as new.
  /// Rethrows the first exception that escaped a posted member.
  /// @returns `failed` if a launched member failed, else `cancelled` if the group or a member was
  /// cancelled, else `done`.
  /// @throws Error if called from a member.
  Status wait();

  /// Cancels every member, as `Task::cancel` does, and those added until `wait` returns.
  void cancel();
};

}  // namespace takt

#include "takt/detail/pop_macros.hpp"
