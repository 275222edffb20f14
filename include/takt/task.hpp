#pragma once

#include "takt/detail/push_macros.hpp"

#include <cstdint>
#include <type_traits>
#include <utility>

#include "takt/detail/copyable.hpp"
#include "takt/detail/core.hpp"
#include "takt/detail/node_pointer.hpp"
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
  Task(const Task& other) noexcept : node_(detail::Access::node(other)) {
    if (node_ != nullptr) detail::copy_handle(*node_);
  }
  /// Takes over `other`, and leaves it empty.
  Task(Task&& other) noexcept : node_(std::exchange(other.node_, {})) { node_.stop_reading(); }
  /// Lets go of the present task, and refers to that of `other`.
  Task& operator=(const Task& other) noexcept {  // NOLINT(*-unhandled-self-assignment)
    return *this = Task(other);
  }
  /// Lets go of the present task, and takes over `other`.
  Task& operator=(Task&& other) noexcept {
    Task previous(std::move(other));
    node_.stop_reading();
    std::swap(node_, previous.node_);
    return *this;
  }
  /// The last handle to an ended task destroys its result.
  ~Task() {
    if (node_ != nullptr) detail::drop_handle(*node_);
  }

  /// How the task stands at this moment.
  [[nodiscard]] TAKT_API Status status() const noexcept;

  /// Returns when the task has ended. Meanwhile the caller runs what the task needs, also from its
  /// own queues, and otherwise lends its core to the pool. It runs other work only while an
  /// `Event`, a `Promise` or a `BlockingScope` holds the task up, and no other thread could run
  /// that work.
  /// @throws Error if the task depends on the caller's returning, or the stack is too deep for it.
  TAKT_API Status wait() const;  // NOLINT(*-nodiscard): most callers only want the wait

  /// Like `wait`, but gives `pending` after `timeout`, and runs nothing unless there are 0 workers.
  TAKT_API Status wait_for(Duration timeout) const;  // NOLINT(*-nodiscard)

  /// Waits, then rethrows the task's failure, if any.
  /// @throws Cancelled if the task was cancelled.
  void get() const {
    if (node_ != nullptr) detail::await_result(node_);
  }

  /// A task that has not started ends at once, as cancelled, and never runs. In a running task,
  /// `this_task::cancelled()` turns true. A task that has ended is left as it is. A coroutine also
  /// cancels the task that it awaits, if no other handle or dependant wants that.
  TAKT_API void cancel() const;

  /// Changes the priority of the task, and of all that it still needs, including what a coroutine
  /// awaits now and later. It lowers nothing that a more urgent task needs. Tasks that are queued
  /// on a named thread keep their order, except that this one overtakes if it is made `high`.
  TAKT_API void set_priority(Priority priority) const;

 private:
  friend detail::Access;
  template <class T>
  friend class Task;
  detail::NodePointer node_;
};

/// A handle to a task that gives a `T`. Converts to `Task<>`.
template <class T>
class Task : public Task<> {
 public:
  /// An empty handle.
  Task() = default;
  /// Another handle to the same task.
  Task(const Task& other) noexcept : Task<>(other) {
    if (other.node_.is_reader()) {
      detail::add_reader(*node_);
      node_.mark_as_reader();
    }
  }
  /// Takes over `other`, and leaves it empty.
  Task(Task&& other) noexcept { std::swap(node_, other.node_); }
  /// Lets go of the present task, and refers to that of `other`.
  Task& operator=(const Task& other) noexcept {  // NOLINT(*-unhandled-self-assignment)
    *this = Task(other);
    return *this;
  }
  /// Lets go of the present task, and takes over `other`.
  Task& operator=(Task&& other) noexcept {
    Task previous(std::move(other));
    std::swap(node_, previous.node_);
    return *this;
  }
  /// Lets go of the task.
  ~Task() { node_.stop_reading(); }

  /// Waits, and returns the result, which stays there as long as this handle refers to the task.
  /// Rethrows the task's failure, if any.
  /// @throws Cancelled if the task was cancelled.
  /// @throws Error if the handle is empty.
  T& get() const& {  // NOLINT(*-nodiscard)
    return detail::stored<T>(detail::await_result(node_));
  }

  /// A temporary handle gives a value, and is left empty. The result is moved out if no other
  /// `Task<T>` refers to the task, and copied otherwise. Copies converted to `Task<>` do not count.
  ///
  /// A result that can be neither moved nor copied is given as a `T&&`, which lasts as long as the
  /// handle. If it is a range, which a `for` would use for longer, the call does not compile.
  /// @throws Error also if the result would have to be copied, and cannot be.
  decltype(auto) get() && {
    if constexpr (detail::Immovable<T>) {
      return lend();
    } else {
      return Task(std::move(*this)).take();
    }
  }
  /// The same, but a constant handle is not left empty, so the result is never moved out.
  decltype(auto) get() const&& {  // NOLINT(*-nodiscard)
    if constexpr (detail::Immovable<T>) {
      return lend();
    } else {
      return Task(*this).take();
    }
  }

 private:
  [[nodiscard]] T&& lend() const {
    static_assert(!detail::Iterable<T>,
                  "takt: this range can be neither moved nor copied, so it would die with its "
                  "temporary Task. Keep the Task in a variable");
    return std::move(get());
  }

  T take() {
    T& result = get();
    if constexpr (detail::can_copy<T>()) {
      if constexpr (detail::CountsReaders<T> && std::is_move_constructible_v<T>) {
        if (node_.take_result()) return T(std::move(result));
      }
      const T& original = result;
      return T(original);  // If this fails, T only claims to be copyable. Declare it move-only.
    } else {
      // Leaving and counting are one step, so of several racing temporaries the last one succeeds.
      if (!node_.take_result_or_stop_reading()) detail::refuse_shared_result(*node_);
      return T(std::move(result));
    }
  }
};

}  // namespace takt

#include "takt/detail/pop_macros.hpp"
