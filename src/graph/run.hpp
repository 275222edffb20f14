#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "base/floating_point_mode.hpp"
#include "base/ticks.hpp"
#include "dependency/group.hpp"
#include "graph/state.hpp"
#include "sync/spin_lock.hpp"

namespace takt::detail {

/// One run of a graph. A thread follows a *strand* of nodes, and offers the pool the others that
/// become ready: either the vertex itself, or a *ticket* for whichever node has the highest rank by
/// the time that the ticket is taken. Both are jobs of this group. See README.md.
///
/// A node on a named thread, and a node's `complete_after` children, are tasks of their own. They
/// join the group as members, and the strand goes on from wherever they end.
class GraphRun final : public Group {
 public:
  GraphRun(Node& node, PreparedGraph& graph, RunPlan plan) noexcept;
  ~GraphRun() = default;

  /// A test may give the `plan`, in place of the one that the graph's costs suggest.
  static void prepare(GraphState& state);
  static Task<> launch(GraphState& state, Label label, const NodeList& after,
                       std::optional<RunPlan> plan = {});

  void dispose() noexcept {}

 private:
  class Strand;

  /// A number of tickets for each priority.
  class Tickets {
   public:
    std::uint32_t& operator[](Priority priority) noexcept {
      return counts_[static_cast<std::size_t>(priority)];
    }
    [[nodiscard]] std::optional<Priority> most_urgent() const noexcept {
      for (std::size_t at = 0; at < counts_.size(); ++at) {
        if (counts_[at] != 0) return static_cast<Priority>(at);
      }
      return std::nullopt;
    }

   private:
    std::array<std::uint32_t, all_priorities.size()> counts_{};
  };

  /// Lies in the deque in place of a tiny run, and gives the run to the pool if it is overdue.
  struct Backup : RawJob {
    GraphRun* run;
    const Context* launcher = nullptr;
    Ticks due = 0;
  };

  static void run_vertex(Context& context, RawJob& job, Handoff handoff) noexcept;
  static void run_ticket(Context& context, RawJob& ticket, Handoff handoff) noexcept;
  static void run_backup(Context& context, RawJob& job, Handoff handoff) noexcept;

  void leave_to_waiter(Context& context) noexcept;
  void share(Context& context) noexcept;

  void start(Context& context) noexcept override;
  void member_ended(Context& context, RawJob& cause, Status status) noexcept override;
  void finished(Context& context) noexcept override;
  [[nodiscard]] bool collects_children() const noexcept override { return true; }
  [[nodiscard]] bool has_owner() const noexcept override { return true; }

  PreparedGraph* graph_;
  RunPlan plan_;
  FloatingPointMode floating_point_mode_;  // of the thread that launched it, for its loops
  Ticks began_ = 0;
  std::array<RawJob, all_priorities.size()> tickets_;  // each lies in the deques many times
  Backup backup_;

  alignas(cache_line) SpinLock queue_lock_;  // guards the graph's queue, and the rest
  bool is_alone_ = false;                    // its first strand keeps its tickets from the pool
  Tickets withheld_;
};

}  // namespace takt::detail
