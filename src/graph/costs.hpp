#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory_resource>
#include <span>
#include <vector>

#include "base/ticks.hpp"
#include "core/runtime.hpp"
#include "graph/blueprint.hpp"

namespace takt::detail {

/// How one run hands out its nodes.
struct RunPlan {
  bool is_timed = false;   ///< Its nodes are timed. Its loops always are, unless there is a seed.
  bool is_ranked = false;  ///< Its nodes start in order of rank. Its loops always do.
  bool is_tiny = false;    ///< It is too small to gain from a second core.
};

/// What a graph's nodes have cost, and what follows from that. Times are in ticks.
///
/// A run notes costs from any thread, each node's from one. The rest happens between runs.
class GraphCosts {
 public:
  /// `links` are in topological order.
  GraphCosts(const Blueprint& blueprint, std::span<const GraphLink> links);

  /// Learns from the last run, and plans the next.
  [[nodiscard]] RunPlan plan_run(Runtime& runtime) noexcept;

  /// `node` took `time`, and as many threads as `width` worked on it for that long.
  void note(NodeIndex node, float time, float width = 1) noexcept {
    samples_[node] = {time, width};
  }
  /// A whole run took `time`.
  void note_run(Ticks time) noexcept;

  /// The time that one thread would take for all the nodes.
  [[nodiscard]] Ticks work() const noexcept { return static_cast<Ticks>(work_); }
  /// For each node, the length of the longest path that begins with it.
  [[nodiscard]] std::span<const float> ranks() const noexcept { return ranks_; }
  /// The most time that nodes which are not loops take on any path after `node`.
  [[nodiscard]] float serial_tail(NodeIndex node) const noexcept {
    return paths_[node].serial_tail;
  }
  /// Whether a pass with a serial tail of `tail` should end without `loop`, so that the two
  /// overlap.
  [[nodiscard]] bool should_overlap(NodeIndex loop, float tail) const noexcept;

 private:
  struct Sample {
    float time = 0;
    float width = 1;
  };
  struct Estimate {
    float time = 1;                  // until a run has been timed, every node counts the same
    std::array<float, 2> earlier{};  // the last two samples
  };
  struct Paths {
    float carried_before = 0;  // the longest path of carried edges up to the node
    float carried_after = 0;   // and after it
    float serial_tail = 0;
  };

  void estimate() noexcept;
  void rank() noexcept;

  const Blueprint* blueprint_;
  std::span<const GraphLink> links_;
  bool has_loops_ = false;
  bool has_carried_links_;
  bool expects_spikes_ = false;  // a loop has a grain of 1

  std::pmr::vector<Sample> samples_;
  std::pmr::vector<Estimate> estimates_;
  std::pmr::vector<Paths> paths_;
  std::pmr::vector<float> ranks_;
  double work_ = 0;

  RunPlan plan_;
  bool is_known_ = false;  // a run has been timed
  bool has_new_samples_ = false;
  unsigned runs_to_time_ = 3;  // as the estimate is the median of three
  unsigned untimed_runs_ = 0;
  Ticks last_run_time_ = 0;
};

}  // namespace takt::detail
