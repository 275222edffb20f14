#pragma once

#include <cstdint>

#include "base/atomic.hpp"

namespace takt::detail {

/// How many handles can read a node's result; see takt/detail/node_pointer.hpp. A reader that finds
/// itself the last one also sees that all the others have finished with the result.
class ReaderCount {
 public:
  explicit ReaderCount(std::uint32_t readers = 1) noexcept : count_(readers) {}

  /// False if the result has been moved out, which only a promise can find: it adds readers
  /// without being one.
  bool add() noexcept { return (count_.fetch_add(1, seq_cst) & taken) == 0; }
  void drop() noexcept { count_.fetch_sub(1, seq_cst); }

  /// Whether the caller is the only reader. If so it is counted no longer, and has the result.
  [[nodiscard]] bool take() noexcept {
    std::uint32_t only = 1;
    return count_.compare_exchange_strong(only, taken, seq_cst);
  }
  /// Like `take`, but the caller is counted no longer in either case.
  [[nodiscard]] bool take_or_drop() noexcept {
    std::uint32_t count = count_.load(relaxed);
    while (!count_.compare_exchange_weak(count, count == 1 ? taken : count - 1, seq_cst)) {
    }
    return count == 1;
  }

 private:
  static constexpr std::uint32_t taken = std::uint32_t{1} << 31;

  Atomic<std::uint32_t> count_;
};

}  // namespace takt::detail
