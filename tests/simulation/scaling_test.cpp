// Holds takt to the counts that it has reached. They are exact for one compiler, but any change
// reshuffles every race, so each limit leaves some room. If one fails, `takt_simulation WORKLOAD
// --cores N --tasks N --lines 8` names the cache lines.

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <ostream>
#include <string>

#include "experiment.hpp"

namespace takt::simulation {
namespace {

struct Limits {
  std::string_view workload;
  int cores;
  std::size_t tasks_per_core;
  double efficiency;  // at least
  double transfers;   // a task, at most
  double handovers;   // of any one line, a task, at most

  friend std::ostream& operator<<(std::ostream& out, const Limits& limits) {
    return out << limits.workload << " on " << limits.cores << " cores";
  }
};

class Scaling : public testing::TestWithParam<Limits> {};

constexpr std::array all_limits{
    Limits{"fork-join", 32, 128, 0.74, 17, 0.1},
    Limits{"spawn-from-game", 64, 64, 0.73, 16, 0.9},
    Limits{"spawn-from-workers", 32, 128, 0.89, 9, 0.25},
    Limits{"events", 32, 128, 0.88, 10, 0.25},
    Limits{"wavefront", 16, 0, 0.87, 17, 0.25},
    Limits{"wavefront-graph", 16, 0, 0.89, 9, 0.1},
    Limits{"short-loops", 32, 0, 0.9, 3, 0.2},
    Limits{"engine", 16, 0, 0.77, 7, 0.2},
    Limits{"carried-systems", 64, 0, 0.93, 0.7, 0.05},
    Limits{"urgent-stream", 32, 128, 0.84, 9, 0.4},
    Limits{"jolt-pattern", 32, 0, 0.83, 9, 0.35},
    Limits{"sparse-tasks", 32, 0, 0.83, 33, 1.5},
};
INSTANTIATE_TEST_SUITE_P(, Scaling, testing::ValuesIn(all_limits));

TEST_P(Scaling, StaysWithinItsCounts) {
  const Limits& limits = GetParam();
  const Result result = simulate({.workload = limits.workload,
                                  .cores = limits.cores,
                                  .tasks_per_core = limits.tasks_per_core});
  EXPECT_GE(result.efficiency(), limits.efficiency);
  EXPECT_LE(result.transfers_a_task, limits.transfers);
  EXPECT_LE(result.handovers_a_task, limits.handovers);
}

// In linear time it would take eight times as long.
TEST(Reach, OfALoopGrowsSlowlyWithTheCores) {
  for (const std::string_view workload : {"loop-reach", "graph-loop-reach"}) {
    const Result few = simulate({.workload = workload, .cores = 8, .runs = 5});
    const Result many = simulate({.workload = workload, .cores = 64, .runs = 5});
    EXPECT_LT(many.reach, 4 * few.reach) << workload;
    EXPECT_LT(many.transfers_a_task, 2 * few.transfers_a_task) << workload;
  }
}

TEST(Reach, OfATaskDoesNotWaitForWorkersThatAreStillBeingWoken) {
  EXPECT_LT(
      simulate({.workload = "frame-start", .cores = 16, .costs = {.wake_latency = 50us}}).reach,
      2us);
}

TEST(Reach, OfATaskDoesNotWaitForAPreemptedSearcher) {
  EXPECT_LT(simulate({.workload = "preempted-searcher", .cores = 8}).reach, 120us);
}

TEST(IdleWorkers, HardlySlowTheBusyOnes) {
  const Time without = simulate({.workload = "mostly-idle", .cores = 4}).time;
  EXPECT_LT(simulate({.workload = "mostly-idle", .cores = 32}).time, without * 104 / 100);
}

}  // namespace
}  // namespace takt::simulation
