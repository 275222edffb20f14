#pragma once

#include <cstdint>

#include "base/atomic.hpp"

namespace takt::detail {

/// How many handles can read a node's result; see takt/detail/node_pointer.hpp. A reader that finds
/// itself the last one also sees that all the others have finished with the result.
class ReaderCount {
 public:
  void add() noexcept { count_.fetch_add(1, seq_cst); }
  /// Says whether the caller was the last reader. Nobody looks at the count after that.
  [[nodiscard]] bool drop() noexcept { return is_one() || count_.fetch_sub(1, seq_cst) == 1; }
  [[nodiscard]] bool is_one() const noexcept { return count_.load(seq_cst) == 1; }

 private:
  Atomic<std::uint32_t> count_{1};
};

}  // namespace takt::detail
