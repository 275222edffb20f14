#include <gtest/gtest.h>

#include <takt/adapters/jolt.hpp>

// After the adapter, which brings <Jolt/Jolt.h>.
#include <Jolt/Core/JobSystemSingleThreaded.h>

#include <array>
#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <takt/takt.hpp>
#include <thread>
#include <vector>

#include "busy_workers.hpp"
#include "jolt_scene.hpp"
#include "support/fixture.hpp"
#include "support/gate.hpp"

namespace takt::test {
namespace {

using jolt_scene::Layout;
using jolt_scene::Scene;
using State = std::vector<std::uint32_t>;

constexpr std::array layouts{Layout::pyramid, Layout::rain, Layout::chains};
constexpr int scene_size = 6;
constexpr int steps = 25;

State simulate(Layout layout, JPH::JobSystem& jobs) {
  Scene scene{layout, scene_size};
  const State before = scene.state();
  for (int step = 0; step < steps; ++step) EXPECT_TRUE(scene.step(jobs));
  EXPECT_NE(scene.state(), before);
  return scene.state();
}

State serial(Layout layout) {
  JPH::JobSystemSingleThreaded jobs{2048};
  return simulate(layout, jobs);
}

/// Runs `function` as `count` jobs, and waits at a barrier.
void run_jobs(JPH::JobSystem& jobs, int count, const JPH::JobSystem::JobFunction& function) {
  JPH::JobSystem::Barrier* barrier = jobs.CreateBarrier();
  for (int i = 0; i < count; ++i) barrier->AddJob(jobs.CreateJob("test", {}, function));
  jobs.WaitForJobs(barrier);
  jobs.DestroyBarrier(barrier);
}

/// Stands between Jolt and a job system, and calls a hook as each job starts and each wait begins.
class Spy final : public JPH::JobSystem {
 public:
  Spy(JPH::JobSystem& inner, JobFunction on_job, JobFunction on_wait)
      : inner_(inner), on_job_(std::move(on_job)), on_wait_(std::move(on_wait)) {}

  [[nodiscard]] int GetMaxConcurrency() const override { return inner_.GetMaxConcurrency(); }
  JobHandle CreateJob(const char* name, JPH::ColorArg color, const JobFunction& function,
                      JPH::uint32 dependencies) override {
    const auto spied = [this, function] {
      on_job_();
      function();
    };
    return inner_.CreateJob(name, color, spied, dependencies);
  }
  Barrier* CreateBarrier() override { return inner_.CreateBarrier(); }
  void DestroyBarrier(Barrier* barrier) override { inner_.DestroyBarrier(barrier); }
  void WaitForJobs(Barrier* barrier) override {
    on_wait_();
    inner_.WaitForJobs(barrier);
  }

 private:
  // A job calls these on the system that made it, which is the inner one.
  void QueueJob(Job*) override { ADD_FAILURE(); }
  void QueueJobs(Job**, JPH::uint) override { ADD_FAILURE(); }
  void FreeJob(Job*) override { ADD_FAILURE(); }

  JPH::JobSystem& inner_;
  JobFunction on_job_;
  JobFunction on_wait_;
};

class JoltTest : public SchedulerTest {
  jolt_scene::Library library_;
};

TAKT_SUITE(Jolt, JoltTest, 0);
TAKT_SUITE(JoltWithWorkers, JoltTest, 1);

TEST_P(Jolt, GivesTheSameBitsAsTheSerialJobSystem) {
  JoltJobSystem jobs{scheduler};
  for (const Layout layout : layouts) EXPECT_EQ(simulate(layout, jobs), serial(layout));
}

TEST_P(JoltWithWorkers, RunsTheJobsOfAStepOnWorkers) {
  JoltJobSystem jobs{scheduler};
  Counter on_workers;
  const auto count = [&] {
    if (scheduler.thread_index()) on_workers.add();
  };
  // The caller keeps its hands off until a worker has had a job.
  Spy spy{jobs, count, [&] { on_workers.await(1); }};
  EXPECT_EQ(simulate(Layout::pyramid, spy), serial(Layout::pyramid));
  EXPECT_GT(on_workers.value(), 0);
}

TEST_P(Jolt, RunsAsManyJobsAtOnceAsItReports) {
  JoltJobSystem jobs{scheduler};
  ASSERT_EQ(jobs.GetMaxConcurrency(), workers() + 1);
  Counter running;
  run_jobs(jobs, workers() + 1, [&] {
    running.add();
    running.await(workers() + 1);
  });
  EXPECT_EQ(running.value(), workers() + 1);
}

TEST_P(Jolt, GivesTheSameBitsWhileTheWorkerCountChangesInMidStep) {
  JoltJobSystem jobs{scheduler};
  std::atomic<std::size_t> started = 0;
  const auto change_count = [&] {
    constexpr std::array counts{0, 3, 1, 0, 8, 2, 0};
    if (const std::size_t job = started++; job % 5 == 0) {
      scheduler.set_workers(counts[job / 5 % counts.size()]);
    }
  };
  Spy spy{jobs, change_count, [] {}};
  for (const Layout layout : layouts) EXPECT_EQ(simulate(layout, spy), serial(layout));
}

TEST_P(Jolt, StepsSeveralWorldsAtOnceFromInsideTasks) {
  JoltJobSystem jobs{scheduler};
  std::vector<Task<State>> results;
  results.reserve(layouts.size());
  for (const Layout layout : layouts) {
    results.push_back(scheduler.launch([&jobs, layout] { return simulate(layout, jobs); }));
  }
  for (std::size_t i = 0; i < layouts.size(); ++i) EXPECT_EQ(results[i].get(), serial(layouts[i]));
}

TEST_P(Jolt, StepsWhileEveryWorkerIsBusy) {
  const BusyWorkers busy{scheduler};
  JoltJobSystem jobs{scheduler};
  EXPECT_EQ(simulate(Layout::chains, jobs), serial(Layout::chains));
}

TEST_P(Jolt, RunsNothingOfTheCallersQueueDuringAStep) {
  NamedThread game{scheduler, "Game"};
  game.attach();
  JoltJobSystem jobs{scheduler};
  const Task<> queued = game.launch([] {});
  simulate(Layout::rain, jobs);
  EXPECT_EQ(queued.status(), Status::pending);
}

TEST_P(Jolt, KeepsNoJobThatTheCallerRan) {
  const BusyWorkers busy{scheduler};
  JoltJobSystem jobs{scheduler};
  const auto runs = std::make_shared<int>(0);
  run_jobs(jobs, 100, [runs] { ++*runs; });
  EXPECT_EQ(*runs, 100);
  EXPECT_EQ(runs.use_count(), 1);
}

TEST_P(Jolt, NeverRunsOutOfJobsWhenTheWorkersAreTakenAway) {
  constexpr int rounds = 1000;
  constexpr int jobs_per_round = 100;  // In all, more than the adapter's pool holds.
  const BusyWorkers busy{scheduler};
  JoltJobSystem jobs{scheduler};
  int runs = 0;
  for (int round = 0; round < rounds; ++round) {
    run_jobs(jobs, jobs_per_round, [&] { ++runs; });
    if (round == 0) scheduler.set_workers(0);
  }
  EXPECT_EQ(runs, rounds * jobs_per_round);
}

TEST_P(Jolt, RunsTheJobsThatAreLeftWhenItIsDestroyed) {
  const BusyWorkers busy{scheduler};
  const auto runs = std::make_shared<int>(0);
  {
    JoltJobSystem jobs{scheduler};
    for (int i = 0; i < 10; ++i) jobs.CreateJob("left", {}, [runs] { ++*runs; });
  }
  EXPECT_EQ(*runs, 10);
  EXPECT_EQ(runs.use_count(), 1);
}

TEST_P(JoltWithWorkers, WaitsForARunningJobWhenItIsDestroyed) {
  Gate gate;
  std::optional<JoltJobSystem> jobs{scheduler};
  jobs->CreateJob("slow", {}, [&] { gate.wait(); });
  gate.await_arrivals();
  const std::jthread opener{[&] {
    let_others_run();
    gate.open();
  }};
  jobs.reset();
  EXPECT_TRUE(gate.is_open());
}

TEST_P(Jolt, StepsOnTheCallerAfterShutdown) {
  JoltJobSystem jobs{scheduler};
  scheduler.shutdown();
  EXPECT_EQ(simulate(Layout::rain, jobs), serial(Layout::rain));
}

}  // namespace
}  // namespace takt::test
