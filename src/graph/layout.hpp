#pragma once

#include <cstddef>
#include <memory_resource>
#include <span>
#include <vector>

#include "base/atomic.hpp"
#include "graph/band.hpp"
#include "graph/blueprint.hpp"
#include "graph/links.hpp"
#include "task/job.hpp"

namespace takt::detail {

/// A node as a run needs it, in one cache line, which threads share as they seldom write it.
struct alignas(cache_line) Vertex : RawJob {
  using RawJob::RawJob;

  void (*call)(std::byte*) = nullptr;  // null for a loop, or a node on a named thread
  std::byte* storage = nullptr;
  NodeIndex predecessors = 0;     // across barriers, as are the successors
  NodeIndex first_successor = 0;  // they end where the next vertex's begin
  NodeIndex loop = no_node;       // its place among the graph's loops
  NodeIndex next = 0;             // for the thread that made it ready

  [[nodiscard]] bool is_loop() const noexcept { return loop != no_node; }
};

/// The flat form of a graph, which its runs read.
class GraphLayout {
 public:
  /// What a run needs for every node. It keeps a copy at hand.
  struct Flat {
    Vertex* vertices = nullptr;  // with one more at the end
    /// For each, its predecessors that have yet to end; back at all of them after each run. They
    /// lie together, so that one cache line that changes hands serves many vertices.
    Atomic<NodeIndex>* pending = nullptr;
    const NodeIndex* successors = nullptr;

    [[nodiscard]] NodeIndex index_of(const Vertex& vertex) const noexcept {
      return static_cast<NodeIndex>(&vertex - vertices);
    }
    [[nodiscard]] std::span<const NodeIndex> successors_of(const Vertex& vertex) const noexcept {
      return {successors + vertex.first_successor, successors + (&vertex + 1)->first_successor};
    }
  };

  /// `step` runs a vertex that was taken from a deque.
  /// @throws Error if there is a cycle.
  GraphLayout(const Blueprint& blueprint, RawJob::Step step);

  [[nodiscard]] Flat flat() noexcept {
    return {vertices_.data(), pending_.data(), successors_.data()};
  }
  /// The nodes with no barrier before them.
  [[nodiscard]] std::span<const NodeIndex> roots() const noexcept { return roots_; }
  /// Every edge into a node comes before every edge out of it.
  [[nodiscard]] std::span<const GraphLink> links() const noexcept { return links_; }
  [[nodiscard]] std::span<LoopNode> loops() noexcept { return loops_; }
  [[nodiscard]] std::span<Band> bands() noexcept { return bands_; }

 private:
  GraphLayout(const Blueprint& blueprint, RawJob::Step step, const GraphLinks& links);

  void make_vertices(const Blueprint& blueprint, RawJob::Step step, const GraphLinks& links);
  void make_bands(const Blueprint& blueprint, const GraphLinks& links);

  std::pmr::vector<GraphLink> links_;
  std::pmr::vector<Vertex> vertices_;
  std::pmr::vector<Atomic<NodeIndex>> pending_;
  std::pmr::vector<NodeIndex> successors_;
  std::pmr::vector<NodeIndex> roots_;
  std::pmr::vector<LoopNode> loops_;  // band by band
  std::pmr::vector<Band> bands_;
};

}  // namespace takt::detail
