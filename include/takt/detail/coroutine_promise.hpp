#pragma once

// What the compiler needs to make a coroutine of a function that returns a `Task`.

#include <concepts>
#include <coroutine>
#include <cstddef>
#include <type_traits>
#include <utility>

#include "takt/after.hpp"
#include "takt/detail/guest_await.hpp"
#include "takt/detail/thread_control.hpp"
#include "takt/named_thread.hpp"
#include "takt/scheduler.hpp"
#include "takt/task.hpp"

namespace takt::detail {

class Coroutine;

TAKT_API std::byte* allocate_frame(Runtime& runtime, std::size_t size);
TAKT_API void free_frame(std::byte* frame) noexcept;

TAKT_API Coroutine& begin_coroutine(Runtime& runtime, std::coroutine_handle<> frame,
                                    ResultType result);
/// Its task, with the handle that it was made with.
TAKT_API Node* task_of(Coroutine& coroutine) noexcept;
/// Before its body runs. Reports know it by `site`.
TAKT_API void note_start(Coroutine& coroutine, Site site) noexcept;
/// Whether the stack has room for it. If not, `start_later` queues it, and gives false if it
/// cannot.
[[nodiscard]] TAKT_API bool has_room_to_start(const Coroutine& coroutine) noexcept;
[[nodiscard]] TAKT_API bool start_later(Coroutine& coroutine) noexcept;
TAKT_API std::byte* result_storage(Coroutine& coroutine) noexcept;
TAKT_API void note_result(Coroutine& coroutine) noexcept;
/// From inside a handler.
TAKT_API void note_exception(Coroutine& coroutine) noexcept;
/// Destroys the frame, and then lets the task end.
TAKT_API void end_coroutine(Coroutine& coroutine) noexcept;

[[nodiscard]] TAKT_API bool can_skip_suspension(const Coroutine& coroutine,
                                                const Task<>& awaited) noexcept;
// The coroutine may be resumed, or destroyed, before these return.
/// `original` is the handle that `awaited` was copied from, if any.
TAKT_API void resume_after(Coroutine& coroutine, const Task<>& awaited, const Task<>* original);
TAKT_API void resume_on(Coroutine& coroutine, Scheduler& scheduler, NamedThread* thread,
                        TaskOptions options);

// Not `std::derived_from`: g++ asks about a lambda's own type while that is incomplete.
template <class T, class Base>
concept Is = std::is_convertible_v<std::remove_reference_t<T>*, const Base*>;

template <class T>
concept LeadsToScheduler = Is<T, Scheduler> || Is<T, NamedThread>;

template <class T>
concept HasScheduler = requires(T& object) {
  { object.scheduler() } -> Is<Scheduler>;
};

/// A scheduler or named thread among the arguments comes before an object's own.
template <class First, class... Rest>
Runtime& runtime_among(First& first, Rest&... rest) {
  if constexpr (Is<First, Scheduler>) {
    return Access::impl<const Scheduler>(first);
  } else if constexpr (Is<First, NamedThread>) {
    return Access::impl(scheduler_of(first));
  } else if constexpr (!(LeadsToScheduler<Rest> || ...) && HasScheduler<First>) {
    return Access::impl<const Scheduler>(first.scheduler());
  } else {
    return runtime_among(rest...);
  }
}

class PromiseBase {
 public:
  struct InitialAwaiter : std::suspend_always {
    Coroutine* coroutine;
    [[nodiscard]] bool await_ready() const noexcept { return has_room_to_start(*coroutine); }
    [[nodiscard]] bool await_suspend(std::coroutine_handle<> /*frame*/) const noexcept {
      return start_later(*coroutine);
    }
  };

  struct FinalAwaiter : std::suspend_always {
    Coroutine* coroutine;
    void await_suspend(std::coroutine_handle<> /*frame*/) const noexcept {
      end_coroutine(*coroutine);
    }
  };

  [[nodiscard]] Coroutine& coroutine() const noexcept { return *coroutine_; }
  [[nodiscard]] InitialAwaiter initial_suspend(Site site = Site::current()) const noexcept {
    note_start(*coroutine_, site);
    return {{}, coroutine_};
  }
  [[nodiscard]] FinalAwaiter final_suspend() const noexcept { return {{}, coroutine_}; }
  void unhandled_exception() const noexcept { note_exception(*coroutine_); }

 protected:
  explicit PromiseBase(Coroutine& coroutine) noexcept : coroutine_(&coroutine) {}

 private:
  Coroutine* coroutine_;
};

template <class T>
class Returning : public PromiseBase {
 public:
  using PromiseBase::PromiseBase;

  template <std::convertible_to<T> Value = T>
  void return_value(Value&& value) {
    ::new (static_cast<void*>(result_storage(coroutine()))) T(std::forward<Value>(value));
    note_result(coroutine());
  }
};

template <>
class Returning<void> : public PromiseBase {
 public:
  using PromiseBase::PromiseBase;
  void return_void() const noexcept {}
};

template <class T, class... Args>
class CoroutinePromise : public Returning<T> {
  static_assert((LeadsToScheduler<Args> || ...) || (HasScheduler<Args> || ...),
                "takt: a coroutine that returns a Task needs a Scheduler& or a NamedThread& among "
                "its parameters, or must be a member of a class with a public scheduler()");

 public:
  // Some compilers pass a lambda's object and some do not, so these do not simply take `Args`.
  template <class... Given>
  explicit CoroutinePromise(Given&... args)
      : Returning<T>(begin_coroutine(runtime_among(args...),
                                     std::coroutine_handle<CoroutinePromise>::from_promise(*this),
                                     result_type<T>)) {}

  static void* operator new(std::size_t size, std::remove_reference_t<Args>&... args) {
    return allocate_frame(runtime_among(args...), size);
  }
  template <class... Given>
    requires(sizeof...(Given) != sizeof...(Args))
  static void* operator new(std::size_t size, Given&... args) {
    return allocate_frame(runtime_among(args...), size);
  }
  // NOLINTNEXTLINE(misc-new-delete-overloads): a coroutine pairs it with either of those
  static void operator delete(void* frame) noexcept { free_frame(static_cast<std::byte*>(frame)); }

  Task<T> get_return_object() noexcept {
    return Access::adopt_new<Task<T>, T>(task_of(this->coroutine()));
  }
};

template <class P>
concept TaktPromise = std::derived_from<P, PromiseBase>;

/// `co_await` gives what `get` gives: a value for a temporary, and a reference for a variable.
template <class T, bool Temporary>
struct TaskAwaiter : std::suspend_always {
  Task<T> task;
  const Task<>* original = nullptr;
  GuestAwait guest{};

  template <class P>
  bool await_suspend(std::coroutine_handle<P> frame, [[maybe_unused]] Site site = Site::current()) {
    if constexpr (TaktPromise<P>) {
      if (can_skip_suspension(frame.promise().coroutine(), task)) return false;
      resume_after(frame.promise().coroutine(), task, original);
      return true;
    } else {
      return guest.suspend(frame, task, site);
    }
  }

  decltype(auto) await_resume() {
    guest.check();
    if constexpr (Temporary) {
      static_assert(std::is_void_v<T> || !Immovable<T>,
                    "takt: awaiting a temporary Task gives a value, but this result can be neither "
                    "moved nor copied. Keep the Task in a variable");
      return std::move(task).get();
    } else {
      return task.get();
    }
  }
};

struct MoveAwaiter : std::suspend_always {
  Scheduler* scheduler;
  NamedThread* thread;
  TaskOptions options;

  template <TaktPromise P>
  void await_suspend(std::coroutine_handle<P> frame) const {
    resume_on(frame.promise().coroutine(), *scheduler, thread, options);
  }
};

}  // namespace takt::detail
