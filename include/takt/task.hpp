#pragma once

#include <cstdint>
#include <utility>

#include "takt/detail/core.hpp"
#include "takt/error.hpp"
#include "takt/options.hpp"

namespace takt {

/// Whether a task has ended, and how.
enum class Status : std::uint8_t {
  pending,    ///< It has not ended.
  done,       ///< It ran, and so did everything that it was told to complete after.
  failed,     ///< It threw, or a task that it depends on did.
  cancelled,  ///< It was cancelled before it started, or a task that it depends on was.
};

template <class T = void>
class Task;

/// A handle to a task.
///
/// Handles are cheap to copy, may outlive their scheduler, and may be used from any thread.
/// Dropping one does not cancel the task. An empty handle counts as done.
///
/// A task ends only after its callable has been destroyed. Everything it wrote is then visible to
/// its dependants and to whoever sees that it ended.
template <>
class Task<void> {
 public:
  /// An empty handle.
  Task() = default;
  /// Another handle to the same task.
  Task(const Task& other) noexcept : node_(other.node_) {
    if (node_ != nullptr) detail::copy_handle(*node_);
  }
  /// Takes over `other`, and leaves it empty.
  Task(Task&& other) noexcept : node_(std::exchange(other.node_, nullptr)) {}
  /// Lets go of the present task, and refers to that of `other`.
  Task& operator=(const Task& other) noexcept {  // NOLINT(*-unhandled-self-assignment)
    return *this = Task(other);
  }
  /// Lets go of the present task, and takes over `other`.
  Task& operator=(Task&& other) noexcept {
    Task previous(std::move(other));
    std::swap(node_, previous.node_);
    return *this;
  }
  /// The last handle to an ended task destroys its result.
  ~Task() {
    if (node_ != nullptr) detail::drop_handle(*node_);
  }

  /// How the task stands at this moment.
  [[nodiscard]] TAKT_API Status status() const noexcept;

  /// Returns when the task has ended. Meanwhile the caller runs this task and what it depends on,
  /// never unrelated work; a named thread also serves the queues that it is not inside.
  /// @throws Error if the task depends on the caller's returning.
  TAKT_API Status wait() const;  // NOLINT(*-nodiscard): most callers only want the wait

  /// Like `wait`, but gives `pending` after `timeout`, and runs nothing unless there are 0 workers.
  TAKT_API Status wait_for(Duration timeout) const;  // NOLINT(*-nodiscard)

  /// Waits, then rethrows the task's failure, if any.
  /// @throws Cancelled if the task was cancelled.
  void get() const {
    if (node_ != nullptr) detail::await_result(node_);
  }

  /// A task that has not started ends at once, as cancelled, and never runs. In a running task,
  /// `this_task::cancelled()` turns true. A task that has ended is left as it is.
  TAKT_API void cancel() const;

 private:
  friend detail::Access;
  detail::Node* node_ = nullptr;
};

/// A handle to a task that gives a `T`. Converts to `Task<>`.
template <class T>
class Task : public Task<> {
 public:
  /// Waits, and returns the result, which lives as long as any handle to the task.
  /// Rethrows the task's failure, if any.
  /// @throws Cancelled if the task was cancelled.
  /// @throws Error if the handle is empty.
  T& get() const {  // NOLINT(*-nodiscard)
    return detail::stored<T>(detail::await_result(detail::Access::node<Task<>>(*this)));
  }
};

}  // namespace takt
