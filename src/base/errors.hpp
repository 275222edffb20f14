#pragma once

// The only place that knows whether exceptions are enabled.

#include <concepts>
#include <cstdint>
#include <exception>
#include <string>
#include <string_view>
#include <utility>

#include "base/cpu.hpp"
#include "takt/detail/function_ref.hpp"
#include "takt/detail/label.hpp"
#include "takt/detail/raise.hpp"
#include "takt/error.hpp"

namespace takt::detail {

#if defined(__cpp_exceptions)
inline constexpr bool has_exceptions = true;
#else
inline constexpr bool has_exceptions = false;
#endif

[[noreturn]] void raise_cancelled(const std::string& task);
[[nodiscard]] std::exception_ptr make_error(const std::string& message);
[[nodiscard]] bool is_cancellation(const std::exception_ptr& error) noexcept;
/// Whether it is what `raise` throws. False for null.
[[nodiscard]] bool is_refusal(const std::exception_ptr& error) noexcept;
[[nodiscard]] bool is_out_of_memory(const std::exception_ptr& error) noexcept;
[[nodiscard]] std::string describe(const std::exception_ptr& error);

/// Calls `fn`, and returns what it throws.
[[nodiscard]] TAKT_FAST_PATH std::exception_ptr guarded(std::invocable auto&& fn) noexcept {
#if defined(__cpp_exceptions)
  try {
    fn();
  } catch (...) {
    return std::current_exception();
  }
#else
  fn();
#endif
  return nullptr;
}

/// Calls `fn`, and returns a `Cancelled` that it throws. Any other exception finds no handler here.
[[nodiscard]] std::exception_ptr guarded_from_cancellation(std::invocable auto&& fn) {
#if defined(__cpp_exceptions)
  try {
    fn();
  } catch (const Cancelled&) {
    return std::current_exception();
  }
#else
  fn();
#endif
  return nullptr;
}

/// Calls `wait` until it no longer runs out of memory, for a destructor that must not return early.
void retry_without_memory(FunctionRef<void()> wait);

inline void rethrow_if(const std::exception_ptr& error) {
  if (error) std::rethrow_exception(error);
}

/// Calls a function as its scope ends, unless dismissed.
template <std::invocable F>
class [[nodiscard]] OnExit {
 public:
  explicit OnExit(F fn) noexcept : fn_(std::move(fn)) {}
  ~OnExit() {
    if (armed_) fn_();
  }
  OnExit(const OnExit&) = delete;
  OnExit& operator=(const OnExit&) = delete;

  void dismiss() noexcept { armed_ = false; }

 private:
  F fn_;
  bool armed_ = true;
};

/// As in `task "draw"`, or `the task from game.cpp:12`.
[[nodiscard]] std::string quoted_task(Label label, const std::string& noun = "task");
/// As in `game.cpp:12`.
[[nodiscard]] std::string place_in_source(std::string_view file, std::uint32_t line);

}  // namespace takt::detail
