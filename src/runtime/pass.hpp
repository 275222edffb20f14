#pragma once

#include <cstddef>

#include "runtime/context.hpp"
#include "runtime/host.hpp"
#include "takt/detail/function_ref.hpp"

namespace takt::detail {

/// One pass of one thread over the queues that it serves: it runs what is queued as it begins.
class Pass {
 public:
  /// Covers the family of `root`, or with `only`, that one queue. It asks `enough` before each
  /// task.
  Pass(Context& context, Host& root, const Port* only, FunctionRef<bool()> enough) noexcept
      : context_(context), root_(root), only_(only), enough_(enough) {}

  [[nodiscard]] bool has_work() const noexcept;

  /// Fixes what the pass covers. False if that is nothing.
  bool mark() noexcept;
  /// Returns how many tasks ran.
  std::size_t run();

  /// Empties the queues of a host that refuses work, unless another thread has the baton. That
  /// thread then does it, as it gives the baton back.
  static void discard(Context& context, Host& host) noexcept;

 private:
  [[nodiscard]] bool has_work(Host& host) const noexcept;
  [[nodiscard]] bool covers(const Port& port) const noexcept;
  std::size_t run(Port& port, bool is_nested);

  Context& context_;
  Host& root_;
  const Port* only_;
  FunctionRef<bool()> enough_;
};

}  // namespace takt::detail
