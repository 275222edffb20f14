#pragma once

#include "takt/detail/push_macros.hpp"

#include <type_traits>
#include <utility>

#include "takt/detail/export.hpp"
#include "takt/executor.hpp"

namespace takt {

class Scheduler;

/// Tasks that are waited for and cancelled together. Members may add more members.
class TAKT_API TaskGroup : public Executor {
 public:
  /// An empty group.
  explicit TaskGroup(Scheduler& scheduler);
  /// Waits. An exception that no `wait` has rethrown goes to `Config::on_error`. If a member
  /// destroys the group, this returns at once, and the other members still run.
  ~TaskGroup();

  /// Makes any task a member, such as a coroutine or a pipe's task, and returns it. It may be in
  /// other groups too.
  template <detail::Handle T>
  std::remove_cvref_t<T> add(T&& task) {
    add_member(task);
    return std::forward<T>(task);
  }

  /// Returns when every member has ended, running them meanwhile. The group is then as new.
  /// Rethrows the first exception that escaped a posted member.
  /// @returns `failed` if a launched member failed, else `cancelled` if the group or a member was
  /// cancelled, else `done`.
  /// @throws Error if called from a member.
  Status wait();

  /// Cancels every member, as `Task::cancel` does, and those added until `wait` returns.
  void cancel();

 private:
  void add_member(const Task<>& task);
};

}  // namespace takt

#include "takt/detail/pop_macros.hpp"
