// The simulation itself: that it repeats, and that it shows what it is there to show.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>

#include "experiment.hpp"
#include "site_name.hpp"

namespace takt::simulation {
namespace {

TEST(Simulation, GivesTheSameResultWhateverRanBefore) {
  const Experiment experiment{.workload = "fork-join", .cores = 8, .tasks_per_core = 16};
  const Result first = simulate(experiment);
  static_cast<void>(simulate({.workload = "engine"}));
  const Result second = simulate(experiment);
  EXPECT_GT(first.transfers_a_task, 0);
  EXPECT_EQ(first.time, second.time);
  EXPECT_EQ(first.transfers_a_task, second.transfers_a_task);
}

TEST(Simulation, ExposesASharedCounterAndNamesIt) {
  const auto run = [](std::string_view workload) {
    return simulate({.workload = workload, .cores = 32, .task_time = 1us, .tasks_per_core = 128});
  };
  const Result clean = run("spawn-from-workers");
  const Result planted = run("shared-counter");
  EXPECT_LT(clean.handovers_a_task, 0.5);
  EXPECT_GT(planted.handovers_a_task, 0.9);
  ASSERT_FALSE(planted.hottest.empty());
  EXPECT_THAT(name_of(planted.hottest.front().writer), testing::HasSubstr("workloads/tasks.cpp"));
  // Its transfers queue up, so no more cores can make the frame shorter than this.
  EXPECT_GT(planted.time, Costs{}.transfer * static_cast<int>(0.9 * planted.tasks));
}

TEST(Simulation, ChargesMoreForDearerTransfers) {
  Experiment experiment{.workload = "wavefront", .task_time = 100ns};
  const Time usual = simulate(experiment).time;
  experiment.costs.transfer *= 3;
  EXPECT_GT(simulate(experiment).time, usual * 3 / 2);
}

}  // namespace
}  // namespace takt::simulation
