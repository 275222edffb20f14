#pragma once

#include "takt/detail/push_macros.hpp"

#include <concepts>
#include <type_traits>
#include <utility>

#include "takt/after.hpp"
#include "takt/detail/core.hpp"
#include "takt/options.hpp"
#include "takt/task.hpp"

namespace takt {

namespace detail {
template <class F>
concept DoesNotReturnATask = !Handle<ResultOf<F>>;
}  // namespace detail

/// Something to run as a task: it takes no arguments, and may be move-only and of any size.
template <class F>
concept TaskBody =
    std::constructible_from<std::decay_t<F>, F> && detail::CallableWithoutArguments<F>;

/// A task body that does not return a `Task`, which would look finished too early. Wait for the
/// inner task, or pass it to `this_task::complete_after`.
template <class F>
concept Launchable = TaskBody<F> && detail::DoesNotReturnATask<F>;

/// Somewhere to send tasks: a scheduler's pool, a named thread's queue, a group or a pipe.
///
/// Any thread may call either verb. Neither runs the task inside the call, blocks, or fails because
/// a queue is full. What the caller wrote before the call is visible to the task. Reports know a
/// task that has no name by the `site` of the call.
class Executor {
 public:
  Executor(const Executor&) = delete;
  Executor& operator=(const Executor&) = delete;

  /// Queues `fn` once `prerequisites` have ended, and returns a handle to it and its result.
  template <Launchable F>
  Task<detail::ResultOf<F>> launch(TaskOptions options, const Prerequisites auto& prerequisites,
                                   F&& fn, detail::Site site = detail::Site::current()) {
    using Result = detail::ResultOf<F>;
    return detail::Access::adopt_new<Task<Result>, Result>(
        detail::launch(*route_, {options, site}, detail::NodeList::of(prerequisites),
                       detail::body_of<Result>(detail::as_object(std::forward<F>(fn)))));
  }
  /// @overload
  template <Launchable F>
  Task<detail::ResultOf<F>> launch(const Prerequisites auto& prerequisites, F&& fn,
                                   detail::Site site = detail::Site::current()) {
    return launch(TaskOptions{}, prerequisites, std::forward<F>(fn), site);
  }
  /// @overload
  template <Launchable F>
  Task<detail::ResultOf<F>> launch(TaskOptions options, F&& fn,
                                   detail::Site site = detail::Site::current()) {
    return launch(options, after(), std::forward<F>(fn), site);
  }
  /// @overload
  template <Launchable F>
  Task<detail::ResultOf<F>> launch(F&& fn, detail::Site site = detail::Site::current()) {
    return launch(TaskOptions{}, after(), std::forward<F>(fn), site);
  }

  /// Queues `fn` without a handle, which is the cheapest form.
  ///
  /// An exception that escapes it goes to the group's `wait`, or crashes a started named thread, or
  /// else goes to `Config::on_error`.
  template <TaskBody F>
  void post(TaskOptions options, F&& fn, detail::Site site = detail::Site::current()) {
    detail::post(*route_, {options, site},
                 detail::body_of<void>(detail::as_object(std::forward<F>(fn))));
  }
  /// @overload
  template <TaskBody F>
  void post(F&& fn, detail::Site site = detail::Site::current()) {
    post(TaskOptions{}, std::forward<F>(fn), site);
  }
  /// @overload
  template <TaskBody F>
  void post(TaskOptions options, const Prerequisites auto& prerequisites, F&& fn,
            detail::Site site = detail::Site::current()) {
    detail::post(*route_, {options, site}, detail::NodeList::of(prerequisites),
                 detail::body_of<void>(detail::as_object(std::forward<F>(fn))));
  }
  /// @overload
  template <TaskBody F>
  void post(const Prerequisites auto& prerequisites, F&& fn,
            detail::Site site = detail::Site::current()) {
    post(TaskOptions{}, prerequisites, std::forward<F>(fn), site);
  }

 protected:
  /// Only takt's own executors derive from this.
  explicit Executor(detail::Route& route) noexcept : route_(&route) {}
  ~Executor() = default;

 private:
  friend detail::Access;
  detail::Route* route_;
};

}  // namespace takt

#include "takt/detail/pop_macros.hpp"
