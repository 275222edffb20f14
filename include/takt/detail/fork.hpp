#pragma once

#include <array>
#include <cstddef>
#include <exception>

#include "takt/detail/core.hpp"

namespace takt::detail {

/// The second half of a join, on the caller's stack, where an idle worker can take it. The caller
/// calls both halves itself, so that the compiler can see through them.
class TAKT_API Fork {
 public:
  Fork(Runtime& runtime, FunctionRef<void()> second);
  ~Fork() = default;
  Fork(const Fork&) = delete;
  Fork& operator=(const Fork&) = delete;

  // One of these two must follow.

  /// True if the caller must call the second half. Otherwise a worker has, and this rethrows what
  /// that threw.
  [[nodiscard]] bool take_back();
  /// After the first half has thrown: sees that the second runs, and drops its exception.
  void finish_anyway() noexcept;

 private:
  // The core's `Branch` holds two types whose size the standard library decides, and some words.
  static constexpr std::size_t branch_words = 13;
  static constexpr std::size_t branch_size =
      sizeof(Label::Identity) + sizeof(std::exception_ptr) + branch_words * sizeof(void*);

  alignas(std::max_align_t) std::array<std::byte, branch_size> branch_;
  FunctionRef<void()> second_;
};

template <class First, class Second>
void join_two(Runtime& runtime, First& first, Second& second) {
  Fork fork{runtime, second};
#if defined(__cpp_exceptions)
  try {
    static_cast<void>(first());
  } catch (...) {
    fork.finish_anyway();
    throw;
  }
#else
  static_cast<void>(first());
#endif
  if (fork.take_back()) static_cast<void>(second());
}

}  // namespace takt::detail
