#pragma once

#include <algorithm>
#include <cstddef>
#include <memory_resource>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/errors.hpp"
#include "base/tuning.hpp"
#include "core/runtime.hpp"
#include "graph/blueprint.hpp"
#include "graph/costs.hpp"
#include "graph/layout.hpp"
#include "graph/pass.hpp"
#include "graph/ready_queue.hpp"

namespace takt::detail {

/// All that the runs of a graph use, so that a launch allocates nothing. It lasts until the graph
/// is changed.
struct PreparedGraph {
  /// `step` runs a vertex that was taken from a deque.
  PreparedGraph(const Blueprint& nodes, RawJob::Step step)
      : blueprint(nodes),
        layout(nodes, step),
        costs(nodes, layout.links()),
        queue(nodes, costs.ranks()),
        passes(layout.loops().size(), nodes.memory()),
        ranges(passes.size() * ranges_per_pass(), nodes.memory()) {
    for (std::size_t at = 0; at < passes.size(); ++at) {
      passes[at].set_up(layout.loops()[at],
                        std::span{ranges}.subspan(at * ranges_per_pass(), ranges_per_pass()));
    }
  }

  [[nodiscard]] Pass& pass_of(const LoopNode& loop) noexcept {
    return passes[static_cast<std::size_t>(&loop - layout.loops().data())];
  }

  const Blueprint& blueprint;
  GraphLayout layout;
  GraphCosts costs;
  ReadyQueue queue;
  std::pmr::vector<Pass> passes;  // one for each of the layout's loops
  std::pmr::vector<RangeTable::Range> ranges;

 private:
  [[nodiscard]] std::size_t ranges_per_pass() const noexcept {
    return std::clamp(tuning::ranges_per_graph / std::max<std::size_t>(passes.size(), 1),
                      tuning::fewest_chunks, tuning::most_ranges);
  }
};

/// Everything behind a `Graph`.
class GraphState {
 public:
  explicit GraphState(Runtime& runtime) : runtime_(&runtime), blueprint_(runtime.arena()) {}

  [[nodiscard]] Runtime& runtime() const noexcept { return *runtime_; }
  [[nodiscard]] const Blueprint& blueprint() const noexcept { return blueprint_; }
  [[nodiscard]] Task<>& last_run() noexcept { return last_run_; }

  /// @throws Error if the last run has not ended.
  [[nodiscard]] Blueprint& change() {
    refuse_if_running("change");
    prepared_.reset();
    return blueprint_;
  }

  /// @throws Error if the last run has not ended, or there is a cycle.
  [[nodiscard]] PreparedGraph& prepare(RawJob::Step step, const char* action) {
    refuse_if_running(action);
    return prepared_ ? *prepared_ : prepared_.emplace(blueprint_, step);
  }

 private:
  void refuse_if_running(const char* action) const {
    if (status_of(last_run_) != Status::pending) return;
    raise("cannot " + std::string{action} + " a graph that is still running");
  }

  Runtime* runtime_;
  Blueprint blueprint_;
  std::optional<PreparedGraph> prepared_;
  Task<> last_run_;
};

}  // namespace takt::detail
