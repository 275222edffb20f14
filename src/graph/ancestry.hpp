#pragma once

#include <bitset>
#include <cstddef>
#include <memory_resource>
#include <vector>

#include "base/tuning.hpp"
#include "graph/blueprint.hpp"

namespace takt::detail {

/// Tells which edges follow from others, in constant time for each. It knows every path among the
/// latest nodes, and for an older node, one later node that follows it.
///
/// A path implies a barrier if one of its edges is a barrier, since a loop ends only after the
/// loops from which it is carried. Any path implies a carried edge.
class Ancestry {
 public:
  Ancestry(NodeIndex nodes, std::pmr::memory_resource& memory)
      : latest_(window, &memory), followers_(nodes, &memory) {}

  /// Every node has its turn, in order.
  void begin_node(NodeIndex node) noexcept { latest_[node % window] = {}; }

  /// Adds an edge to the present node, unless it is implied. Later predecessors must come first.
  [[nodiscard]] bool add(GraphLink link) noexcept {
    const bool is_new = !implies(link);
    followers_[link.first] = {link.second, !link.is_carried};
    const std::size_t distance = link.second - link.first;
    if (!is_new || distance >= window) return is_new;

    Ancestors& own = latest_[link.second % window];
    const Ancestors& inherited = latest_[link.first % window];
    const Set reached = (inherited.all << distance).set(distance);
    own.all |= reached;
    own.behind_barrier |= link.is_carried ? inherited.behind_barrier << distance : reached;
    return true;
  }

 private:
  static constexpr std::size_t window = tuning::redundant_edge_window;
  using Set = std::bitset<window>;  // bit `d` is the node that was added `d` places earlier

  struct Ancestors {
    Set all;
    Set behind_barrier;
  };
  struct Follower {
    NodeIndex node = no_node;
    bool is_behind_barrier = false;
  };

  [[nodiscard]] bool implies(GraphLink link) const noexcept {
    const auto follows = [&](NodeIndex earlier, bool needs_barrier) {
      const Ancestors& own = latest_[link.second % window];
      return earlier < link.second && link.second - earlier < window &&
             (needs_barrier ? own.behind_barrier : own.all)[link.second - earlier];
    };
    const Follower between = followers_[link.first];
    return follows(link.first, !link.is_carried) ||
           follows(between.node, !link.is_carried && !between.is_behind_barrier);
  }

  std::pmr::vector<Ancestors> latest_;  // a ring
  std::pmr::vector<Follower> followers_;
};

}  // namespace takt::detail
