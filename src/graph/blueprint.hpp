#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory_resource>
#include <span>
#include <string>
#include <vector>

#include "named/named_state.hpp"
#include "takt/detail/graph_body.hpp"
#include "takt/uses.hpp"

namespace takt::detail {

/// A node's place in the order in which the nodes were added.
using NodeIndex = std::uint32_t;
inline constexpr NodeIndex no_node = std::numeric_limits<NodeIndex>::max();

/// A node as it was added.
struct NodeSpec {
  const BodyType* type = nullptr;
  std::byte* storage = nullptr;
  LoopOptions options{};
  Site site{};
  void (*call)(std::byte*) = nullptr;  // null for a loop
  NamedState* named = nullptr;         // null for the pool
  std::size_t (*items)(std::byte*) = nullptr;
  CallItems call_chunk = nullptr;
  bool has_fixed_count = false;  // so `items` runs none of the user's code
  std::size_t uses_end = 0;      // among all the nodes' uses

  [[nodiscard]] bool is_loop() const noexcept { return call == nullptr; }
  [[nodiscard]] Label label() const noexcept {
    return {{options.name, options.priority.value_or(Priority::normal)}, site};
  }
};

/// An edge: `second` follows `first`.
struct GraphLink {
  NodeIndex first;
  NodeIndex second;
  /// Both are loops, and each item of `second` follows only the same item of `first`. Any other
  /// edge is a *barrier*.
  bool is_carried = false;
};

/// A graph as the user has described it. It owns the nodes' callables.
class Blueprint {
 public:
  /// Leaves a pending count a bit for its flag.
  static constexpr std::size_t most_nodes_or_edges = (std::size_t{1} << 31) - 1;

  explicit Blueprint(std::pmr::memory_resource& memory);
  ~Blueprint();
  Blueprint(const Blueprint&) = delete;
  Blueprint& operator=(const Blueprint&) = delete;

  NodeIndex add(NodeSpec spec, Body body, std::span<const Use> uses);
  void connect(NodeIndex first, NodeIndex second);

  [[nodiscard]] std::pmr::memory_resource* memory() const noexcept {
    return nodes_.get_allocator().resource();
  }
  [[nodiscard]] NodeIndex size() const noexcept { return static_cast<NodeIndex>(nodes_.size()); }
  [[nodiscard]] const NodeSpec& operator[](NodeIndex node) const noexcept { return nodes_[node]; }
  [[nodiscard]] bool has_uses() const noexcept { return !uses_.empty(); }
  [[nodiscard]] std::span<const Use> uses_of(NodeIndex node) const noexcept;
  /// In the order of the calls of `connect`.
  [[nodiscard]] std::span<const GraphLink> connections() const noexcept { return connections_; }
  [[nodiscard]] std::string name_of(NodeIndex node) const;

  /// @throws Error if there is no room for one more than `count` of the nodes or edges.
  static void refuse_if_full(std::size_t count, const char* what);

 private:
  std::pmr::monotonic_buffer_resource bodies_;
  std::pmr::vector<NodeSpec> nodes_;
  std::pmr::vector<Use> uses_;
  std::pmr::vector<GraphLink> connections_;
};

}  // namespace takt::detail
