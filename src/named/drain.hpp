#pragma once

#include <cstddef>

#include "named/named_state.hpp"
#include "takt/detail/function_ref.hpp"
#include "thread/context.hpp"

namespace takt::detail {

/// One pass of one thread over the queues that it serves: it runs what is queued as it begins.
class Drain {
 public:
  /// Covers the family of `root`, or with `only`, that one queue. It asks `enough` before each
  /// task.
  Drain(Context& context, NamedState& root, const NamedQueue* only,
        FunctionRef<bool()> enough) noexcept
      : context_(context), root_(root), only_(only), enough_(enough) {}

  [[nodiscard]] bool has_work() const noexcept;

  /// Fixes what the pass covers. False if that is nothing.
  bool mark() noexcept;
  /// Returns how many tasks ran.
  std::size_t run();

  /// Empties the queues of a host that refuses work, unless another thread has the consumer lock.
  /// That thread then does it, as it gives the consumer lock back.
  static void discard(Context& context, NamedState& named) noexcept;

 private:
  [[nodiscard]] bool has_work(NamedState& named) const noexcept;
  [[nodiscard]] bool covers(const NamedQueue& named_queue) const noexcept;
  std::size_t run(NamedQueue& named_queue, bool is_nested);

  Context& context_;
  NamedState& root_;
  const NamedQueue* only_;
  FunctionRef<bool()> enough_;
};

}  // namespace takt::detail
