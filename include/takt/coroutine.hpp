#pragma once

#include "takt/detail/push_macros.hpp"

/// @file
/// A function that returns a `Task` may be a coroutine, if a `Scheduler&` or `NamedThread&` is
/// among its parameters, or if it is a member of a class with a public `scheduler()`. It starts at
/// once on its caller, and its frame is in that scheduler's memory.
///
/// `co_await task` holds no thread, and gives what `task.get()` gives. The coroutine then resumes
/// on the named thread on which it was suspended, or otherwise in the pool. An exception that
/// escapes fails its task, and `Cancelled` cancels it.
///
/// A coroutine that is cancelled, or can never resume, is destroyed where it is suspended. If it
/// awaits a task with a body, which may be using its variables, that task ends first. Cancelling
/// the coroutine cancels that task too, if no other handle or dependant wants it.
///
/// While it awaits anything but a `Task` or `resume_on`, takt can neither cancel, hurry nor end it,
/// so its scheduler must outlast that.
///
/// A coroutine of any other type may await a `Task` too, and resumes by the same rule. If it never
/// can, as at shutdown, it is resumed on the thread that finds that out, and `Cancelled` is thrown.
///
/// g++ 12 destroys twice the captures of a lambda that is written inside a `co_await` expression.
/// Give the lambda a name first.

#include <coroutine>
#include <utility>

#include "takt/detail/coroutine_promise.hpp"
#include "takt/task.hpp"

namespace takt {

/// Suspends a coroutine until `task` has ended, and gives a reference to its result.
template <class T>
auto operator co_await(const Task<T>& task) noexcept {
  return detail::TaskAwaiter<T, false>{{}, task, &task};
}

/// Awaiting a temporary gives a value, by the rules of `Task::get`.
template <class T>
auto operator co_await(Task<T>&& task) noexcept {
  return detail::TaskAwaiter<T, true>{{}, std::move(task)};
}
/// @overload
template <class T>
auto operator co_await(const Task<T>&& task) noexcept {
  return detail::TaskAwaiter<T, true>{{}, task, &task};
}

/// Awaiting this moves the coroutine to the back of the main queue of `thread`.
[[nodiscard]] inline auto resume_on(NamedThread& thread, TaskOptions options = {}) noexcept {
  return detail::MoveAwaiter{{}, &detail::scheduler_of(thread), &thread, options};
}

/// Awaiting this moves the coroutine to the pool. `options` hold until it moves again.
[[nodiscard]] inline auto resume_on(Scheduler& scheduler, TaskOptions options = {}) noexcept {
  return detail::MoveAwaiter{{}, &scheduler, nullptr, options};
}

}  // namespace takt

/// @cond
template <class T, class... Args>
struct std::coroutine_traits<takt::Task<T>, Args...> {
  using promise_type = takt::detail::CoroutinePromise<T, Args...>;
};
/// @endcond

#include "takt/detail/pop_macros.hpp"
