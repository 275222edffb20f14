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
  /// task, and stops at one that is less urgent than `lowest`.
  Drain(Context& context, NamedState& root, const NamedQueue* only, FunctionRef<bool()> enough,
        Priority lowest = Priority::normal) noexcept
      : context_(context), root_(root), only_(only), enough_(enough), lowest_(lowest) {}

  [[nodiscard]] bool has_work() const noexcept;

  /// Notes how far each queue is filled, which is where `run` stops. False if all are empty.
  bool mark() noexcept;
  /// Returns how many tasks ran.
  std::size_t run();

 private:
  [[nodiscard]] bool has_work(NamedState& named) const noexcept;
  [[nodiscard]] bool covers(const NamedQueue& queue) const noexcept;
  std::size_t run(NamedQueue& queue, bool is_nested);

  Context& context_;
  NamedState& root_;
  const NamedQueue* only_;
  FunctionRef<bool()> enough_;
  Priority lowest_;
};

}  // namespace takt::detail
