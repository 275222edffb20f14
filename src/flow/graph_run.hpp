#pragma once

#include "base/floating_point_mode.hpp"
#include "dependency/group.hpp"
#include "flow/graph_state.hpp"

namespace takt::detail {

/// One run of a graph. Its pieces are the vertices that lie in deques. A thread follows a *strand*
/// of vertices, each a successor of the last, and offers the pool the others that become ready.
///
/// A node on a named thread, a loop, and a node's `complete_after` children are tasks of their own.
/// They join the group as members, and the strand goes on from wherever they end.
class GraphRun final : public Group {
 public:
  GraphRun(Node& node, const GraphState& graph) noexcept : Group(node), graph_(&graph) {}
  ~GraphRun() = default;

  static Task<> launch(GraphState& graph, Label label, const NodeList& after);

  void dispose() noexcept {}

  static void step(Context& context, RawJob& vertex, Handoff handoff) noexcept;

 private:
  class Strand;

  void start(Context& context) noexcept override;
  void member_ended(Context& context, RawJob& cause, Status status) noexcept override;
  [[nodiscard]] bool collects_children() const noexcept override { return true; }

  const GraphState* graph_;
  FloatingPointMode floating_point_mode_;  // of the thread that launched it, for its loops
};

}  // namespace takt::detail
