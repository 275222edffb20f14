#pragma once

#include "takt/detail/push_macros.hpp"

#include <exception>
#include <stdexcept>

#include "takt/detail/export.hpp"

namespace takt {

/// Misuse of takt, or a refusal by the OS. The message names the cause.
///
/// Thrown in release builds too. Built without exceptions, takt prints the message and aborts.
class TAKT_API Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Thrown by `Task::get` when the task was cancelled, and so has no result.
class TAKT_API Cancelled : public std::exception {
 public:
  /// For a coroutine to throw, which cancels its task.
  Cancelled() : Cancelled("takt: a task was cancelled") {}
  /// The same, with a message.
  explicit Cancelled(const char* message) : message_(message) {}  // NOLINT(*-throw-keyword-*)

  /// Says which task.
  [[nodiscard]] const char* what() const noexcept override { return message_.what(); }

 private:
  std::runtime_error message_;  // unlike a string, it is copied without throwing
};

}  // namespace takt

#include "takt/detail/pop_macros.hpp"
