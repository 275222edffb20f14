#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>
#include <takt/adapters/box2d.hpp>
#include <takt/takt.hpp>
#include <thread>
#include <vector>

#include "box2d_model.hpp"
#include "busy_workers.hpp"
#include "support/fixture.hpp"
#include "support/gate.hpp"

namespace takt::test {
namespace {

static_assert(Box2dWorldDef<WorldDef31> && Box2dWorldDef<WorldDef32>);
static_assert(!Box2dWorldDef<Config>);

void for_both_versions(const auto& test) {
  test(WorldDef31{});
  test(WorldDef32{});
}

void expect_good_steps(auto& world) {
  for (int step = 0; step < 20; ++step) ASSERT_TRUE(world.step());
}

void step_both_versions(Scheduler& scheduler, Box2dOptions options = {}) {
  for_both_versions([&](auto def) {
    Box2dTasks tasks{scheduler, def, options};
    Box2dModel world{def};
    expect_good_steps(world);
  });
}

TAKT_SUITE(Box2d, SchedulerTest, 0);
TAKT_SUITE(Box2dWithOneWorker, SchedulerTest, 1, 1);

TEST_P(Box2d, KeepsTheContract) { step_both_versions(scheduler); }

TEST_P(Box2d, KeepsItWithMoreOrFewerThreadsThanWorkers) {
  for (const int threads : {1, 2, 5}) step_both_versions(scheduler, {.threads = threads});
}

TEST_P(Box2d, AsksForTheWorkersAndTheCallerUpToItsLimit) {
  const auto threads_for = [&](int asked) {
    WorldDef31 def;
    const Box2dTasks tasks{scheduler, def, {.threads = asked}};
    return def.workerCount;
  };
  EXPECT_EQ(threads_for(0), std::min(workers() + 1, 64));
  EXPECT_EQ(threads_for(3), 3);
  EXPECT_EQ(threads_for(1000), 64);
}

TEST_P(Box2dWithOneWorker, StepsAtAnyLaterWorkerCount) {
  for_both_versions([&](auto def) {
    Box2dTasks tasks{scheduler, def, {.threads = 4}};
    Box2dModel world{def};
    for (const int count : {3, 0, 8, 1}) {
      scheduler.set_workers(count);
      expect_good_steps(world);
    }
  });
}

TEST_P(Box2d, StepsSeveralWorldsAtOnceFromInsideTasks) {
  TaskGroup worlds{scheduler};
  for (int i = 0; i < 3; ++i) worlds.post([&] { step_both_versions(scheduler, {.threads = 4}); });
  EXPECT_EQ(worlds.wait(), Status::done);
}

TEST_P(Box2d, StepsWhileEveryWorkerIsBusy) {
  const BusyWorkers busy{scheduler};
  step_both_versions(scheduler);
}

TEST_P(Box2d, StepsOnTheCallerAfterShutdown) {
  scheduler.shutdown();
  step_both_versions(scheduler, {.threads = 4});
}

TEST_P(Box2d, RunsNothingOfTheCallersQueueDuringAStep) {
  NamedThread game{scheduler, "Game"};
  game.attach();
  const Task<> queued = game.launch([] {});
  step_both_versions(scheduler);
  EXPECT_EQ(queued.status(), Status::pending);
}

TEST_P(Box2dWithOneWorker, TheCallerRunsTheSecondTaskWhileAWorkerHasTheFirst) {
  for_both_versions([&](auto def) {
    Box2dTasks tasks{scheduler, def};
    Gate gate;
    std::thread::id ran_second;
    auto first = [&] { gate.wait(); };
    auto second = [&] {
      ran_second = std::this_thread::get_id();
      gate.open();
    };
    const std::array handles{enqueue(def, first), enqueue(def, second)};
    gate.await_arrivals();
    for (void* handle : handles) finish(def, handle);
    EXPECT_EQ(ran_second, std::this_thread::get_id());
  });
}

TEST_P(Box2dWithOneWorker, ALoopNeverGetsTheWorkerIndexOfARunningTask) {
  struct Seen {
    Gate gate;
    std::uint32_t by_task = 0;
    std::atomic<int> clashes = 0;
  } seen;
  const auto task = [](int, int, std::uint32_t worker, void* context) {
    static_cast<Seen*>(context)->by_task = worker;
    static_cast<Seen*>(context)->gate.wait();
  };
  const auto loop = [](int, int, std::uint32_t worker, void* context) {
    if (worker == static_cast<Seen*>(context)->by_task) ++static_cast<Seen*>(context)->clashes;
  };
  WorldDef31 def;
  Box2dTasks tasks{scheduler, def};
  void* const running = def.enqueueTask(task, 1, 1, &seen, def.userTaskContext);
  seen.gate.await_arrivals();
  finish(def, def.enqueueTask(loop, 100, 1, &seen, def.userTaskContext));
  seen.gate.open();
  finish(def, running);
  EXPECT_EQ(seen.clashes, 0);
}

TEST_P(Box2d, RunsMoreTasksThanItHasRoomForAndThenQueuesAgain) {
  for_both_versions([&](auto def) {
    Box2dTasks tasks{scheduler, def};
    std::atomic<int> runs = 0;
    auto count = [&] { ++runs; };
    std::vector<void*> handles(300);
    for (void*& handle : handles) handle = enqueue(def, count);
    std::ranges::reverse(handles);
    for (void* handle : handles) finish(def, handle);
    EXPECT_EQ(runs, 300);

    void* const next = enqueue(def, count);
    EXPECT_NE(next, nullptr);
    finish(def, next);
  });
}

}  // namespace
}  // namespace takt::test
