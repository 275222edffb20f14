#pragma once

#include "takt/detail/push_macros.hpp"

#include <concepts>
#include <cstddef>
#include <exception>
#include <type_traits>
#include <utility>

#include "takt/detail/promise_core.hpp"
#include "takt/event.hpp"
#include "takt/scheduler.hpp"
#include "takt/task.hpp"

namespace takt {

/// The producing end of a task that stands for an operation outside takt, such as a read through
/// io_uring or a GPU fence.
///
/// The task ends only when the promise is settled, or when its last copy is dropped, which cancels
/// the task. So a coroutine that awaits it keeps its buffers for as long as the operation uses
/// them. Copies may be used from any threads, and may outlive the scheduler.
template <class T = void>
class Promise {
  static_assert(std::is_void_v<T> || (std::is_object_v<T> && !std::is_const_v<T>),
                "takt: a Promise holds a value, not a reference or a constant");

 public:
  /// A promise that has not been settled.
  explicit Promise(Scheduler& scheduler, EventOptions options = {},
                   detail::Site site = detail::Site::current())
      : core_(detail::Access::impl(scheduler), {{.name = options.name}, site},
              detail::result_type<T>) {}

  /// A handle to its task.
  /// @throws Error if a temporary handle has moved the value out already.
  [[nodiscard]] Task<T> task() const {
    return detail::Access::adopt_new<Task<T>, T>(core_.new_handle(detail::CountsReaders<T>));
  }

  /// Ends the task with `value`, or fails it if making the value throws. What the caller wrote
  /// before is then visible to its waiters and dependants.
  /// @returns false, and does nothing, if a copy has been settled, or shutdown has given up on it.
  template <class Value = T>
    requires std::constructible_from<T, Value>
  bool set_value(Value&& value) const {  // NOLINT(*-nodiscard): most promises are settled once
    return core_.settle([&](std::byte* place) {
      // NOLINTNEXTLINE(*-avoid-c-arrays): the value may be a string literal
      ::new (static_cast<void*>(place)) T(std::forward<Value>(value));
      return std::exception_ptr{};
    });
  }
  /// The same for a `Promise<>`.
  bool set_value() const  // NOLINT(*-nodiscard)
    requires std::is_void_v<T>
  {
    return core_.settle([](std::byte*) { return std::exception_ptr{}; });
  }

  /// Like `set_value`, but fails the task. If `error` is a `Cancelled`, it cancels the task.
  /// @throws Error if `error` is null.
  bool set_exception(std::exception_ptr error) const {  // NOLINT(*-nodiscard)
    return core_.fail(std::move(error));
  }

  /// Whether the task has been asked to cancel, by `Task::cancel` or by shutdown. The operation may
  /// then be called off, by settling with a `Cancelled` or dropping every copy; or it may go on.
  [[nodiscard]] bool cancel_requested() const { return core_.cancel_requested(); }

 private:
  detail::PromiseCore core_;
};

}  // namespace takt

#include "takt/detail/pop_macros.hpp"
