#pragma once

#include <exception>

#include "base/floating_point_mode.hpp"
#include "core/activation.hpp"
#include "dependency/group.hpp"
#include "graph/band.hpp"
#include "graph/costs.hpp"

namespace takt::detail {

/// The task that ends with the `complete_after` children that the activation's code has left, or an
/// empty handle.
[[nodiscard]] Task<> take_children(Context& context, Activation& activation) noexcept;

/// A thread that calls the code of a graph's loops, and the run for which it does so.
struct LoopCaller {
  Context& context;
  Activation& activation;
  Group& run;
  const GraphCosts& costs;
  const FloatingPointMode& mode;

  /// Stops the loop, and fails the run.
  void fail(const LoopNode& loop, const std::exception_ptr& error) const noexcept;
  /// Waits for the children that the loop's code has just left. Unless they succeed, the loop
  /// stops.
  void await_children(const LoopNode& loop) const noexcept;
};

}  // namespace takt::detail
