#pragma once

#include <cstddef>
#include <memory_resource>
#include <vector>

#include "graph/blueprint.hpp"

namespace takt::detail {

/// A set of a band's loops is one word.
inline constexpr std::size_t most_loops_in_band = 64;

/// All of a graph's edges.
struct GraphLinks {
  /// Those of `connect`, and then those that follow from what the nodes use.
  std::pmr::vector<GraphLink> all;
  /// For each node, the first node of its *band*: the loops with which it may share a pass.
  std::pmr::vector<NodeIndex> band_of;
};

[[nodiscard]] GraphLinks links_of(const Blueprint& blueprint);

}  // namespace takt::detail
