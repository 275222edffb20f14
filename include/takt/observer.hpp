#pragma once

#include "takt/detail/push_macros.hpp"

#include <cstdint>
#include <source_location>

#include "takt/detail/export.hpp"
#include "takt/thread_info.hpp"

namespace takt {

/// What a thread is doing during a `Span`.
enum class SpanKind : std::uint8_t {
  task,   ///< Running a task, a command, a graph's node, or chunks of a `launch_for`.
  loop,   ///< Calling a parallel loop, or helping with another thread's loop or `join`.
  wait,   ///< Waiting, perhaps with other spans inside. It has the name of what is awaited.
  frame,  ///< Holding a `Frame`.
};

/// A stretch of one thread's time.
struct Span {
  /// What it is.
  SpanKind kind = SpanKind::task;
  /// Null if it has none. It is the pointer that takt was given, and lasts as long as the program
  /// keeps that. A wait has a copy that lasts for ever, for up to 16,384 different names.
  const char* name = nullptr;
  /// Where a task with no name was launched. Otherwise its line is 0.
  std::source_location site{};
};

/// Lets a host's profiler follow a scheduler, through `Config::observer`.
///
/// Many threads call it at once. It may ask for `Scheduler::thread_index`, but must not submit or
/// wait.
class TAKT_API Observer {
 public:
  Observer() = default;
  virtual ~Observer() = default;
  Observer(const Observer&) = delete;
  Observer& operator=(const Observer&) = delete;

  /// On a thread that has started or attached, before it runs anything.
  virtual void on_thread_join([[maybe_unused]] const ThreadInfo& thread) noexcept {}
  /// As it ends or detaches, or on the thread that destroys its `NamedThread`.
  virtual void on_thread_leave([[maybe_unused]] const ThreadInfo& thread) noexcept {}

  /// On the span's own thread. A thread's spans nest, if its frames are scoped.
  virtual void on_span_begin([[maybe_unused]] const Span& span) noexcept {}
  /// Likewise. A task's span ends before anything that waits for the task goes on.
  virtual void on_span_end([[maybe_unused]] const Span& span) noexcept {}
};

}  // namespace takt

#include "takt/detail/pop_macros.hpp"
