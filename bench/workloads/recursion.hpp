#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <numeric>

#include "harness/contest.hpp"

namespace bench {

/// Times `fibonacci`, which forks at every call with an argument above 1. Gives the time a fork.
Measures fork_join(const Run& run, const std::function<std::uint64_t(int)>& fibonacci);

/// A tree that is discovered while it is walked, one task a node.
class Tree {
 public:
  static constexpr std::size_t most_children = 16;

  /// Means what the tree wants it to.
  using Node = std::array<std::uint32_t, 4>;

  /// One node's children, and a place for what each is worth. Only `count` entries are set,
  /// as clearing the rest would cost more than a task.
  struct Family {
    std::size_t count = 0;
    std::uint64_t own_value = 0;
    std::array<Node, most_children> children;
    std::array<std::uint64_t, most_children> values;

    /// What the parent is worth, once `values` has been filled.
    [[nodiscard]] std::uint64_t total() const {
      return std::accumulate(values.data(), values.data() + count, own_value);
    }
  };

  /// Finds a node's children.
  Family (*expand)(const Node&);
};

/// Calls `visit(i)` for each `i` from `begin` up to `end`, with `fork` running two halves at a
/// time.
void by_halves(std::size_t begin, std::size_t end, const auto& fork, const auto& visit) {
  if (end - begin == 1) {
    visit(begin);
  } else if (const std::size_t middle = (begin + end) / 2; begin != end) {
    fork([&] { by_halves(begin, middle, fork, visit); },
         [&] { by_halves(middle, end, fork, visit); });
  }
}

/// Returns what a node is worth.
using TreeWalk = std::function<std::uint64_t(Tree, const Tree::Node&)>;

/// Counts the ways to place n queens, with a task for each legal placement.
Measures queens(const Run& run, const TreeWalk& walk);
/// Sums the numbers of 100,000 leaves, under nodes with ten children each.
Measures skynet(const Run& run, const TreeWalk& walk);

}  // namespace bench
