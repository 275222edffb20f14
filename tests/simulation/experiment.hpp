#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "machine/costs.hpp"
#include "machine/memory.hpp"

namespace takt::simulation {

/// One workload on one machine.
struct Experiment {
  std::string_view workload;
  int cores = 4;
  Time task_time = 10us;
  std::size_t tasks_per_core = 0;  ///< 0 is the workload's usual number.
  Costs costs{};
  /// Each run starts a little later than the last, which reshuffles its races. The median counts.
  int runs = 1;
};

/// The average frame.
struct Figures {
  Time time{};
  /// No scheduler could be quicker: the work over the cores, or the longest chain if that is more.
  Time bound{};
  /// From the end of the frame's last serial part to its last `note_arrival`.
  Time reach{};
  double tasks = 0;
  double transfers_a_task = 0;
  /// How often the line that changed writers most often did so, for each task. It is near 1 if
  /// every task writes that line.
  double handovers_a_task = 0;

  [[nodiscard]] double efficiency() const noexcept {
    return static_cast<double>(bound.count()) / static_cast<double>(time.count());
  }
};

/// The cache lines that one place in the code writes. The counts are for each task.
struct HotLines {
  Site writer{};
  std::size_t lines = 0;
  double transfers = 0;
  double handovers = 0;  ///< Of the one that has most.
  Time waiting{};
};

struct Result : Figures {
  /// Those that were waited for longest come first.
  std::vector<HotLines> hottest;
};

/// Each run has a process of its own, so that the result depends on nothing else.
/// @throws std::runtime_error if the workload is unknown, cannot have that size, fails or loses
/// tasks.
[[nodiscard]] Result simulate(const Experiment& experiment);

}  // namespace takt::simulation
