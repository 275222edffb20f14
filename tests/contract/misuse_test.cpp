// Misuse is refused with a message that names the cause, and changes nothing.

#include "support/misuse.hpp"

#include <limits>

#include "contract.hpp"

namespace takt::test {
namespace {

TAKT_SUITE(Misuse, GameTest, 0);
TAKT_SUITE(MisuseWithWorkers, GameTest, 1);

TEST(Settings, OutOfRangeOnesAreRefusedByName) {
  TAKT_EXPECT_MISUSE(Scheduler({.workers = -1}), "workers");
  TAKT_EXPECT_MISUSE(Scheduler({.max_workers = -1}), "max_workers");
  TAKT_EXPECT_MISUSE(Scheduler({.max_workers = 4097}), "max_workers");
  TAKT_EXPECT_MISUSE(Scheduler({.max_background = 0}), "max_background");
  TAKT_EXPECT_MISUSE(Scheduler({.max_standby = -1}), "max_standby");
  TAKT_EXPECT_MISUSE(Scheduler({.max_standby = 4097}), "max_standby");
}

TEST_P(Misuse, ANegativeWorkerCount) {
  TAKT_EXPECT_MISUSE(scheduler.set_workers(-1), "negative");
  EXPECT_EQ(scheduler.workers(), workers());
}

TEST_P(Misuse, TheResultOfAnEmptyHandle) { TAKT_EXPECT_MISUSE(Task<int>{}.get(), "empty"); }

TEST_P(Misuse, WaitingForAnyOfNothing) {
  TAKT_EXPECT_MISUSE(when_any(scheduler, std::vector<Task<>>{}), "when_any");
}

TEST_P(Misuse, WaitingForATaskLowerOnOnesOwnStack) {
  const BusyWorkers busy{scheduler};
  Task<> outer;
  outer = scheduler.launch({.name = "physics"}, [&] {
    TAKT_EXPECT_MISUSE(outer.wait(), "physics");
    scheduler.launch([&] { TAKT_EXPECT_MISUSE(outer.wait(), "physics"); }).wait();
  });
  EXPECT_EQ(outer.wait(), Status::done);
}

TEST_P(Misuse, WaitingForOnesOwnDependant) {
  const Event start{scheduler};
  Task<> dependant;
  const Task<> task = scheduler.launch({.name = "physics"}, after(start),
                                       [&] { TAKT_EXPECT_MISUSE(dependant.wait(), "physics"); });
  dependant = scheduler.launch(after(when_all(scheduler, task)), nothing);
  start.trigger();
  task.wait();
  EXPECT_EQ(dependant.wait(), Status::done);
}

TEST_P(Misuse, WaitingForTheQueueThatOneIsInside) {
  for (Executor* queue : std::array<Executor*, 3>{&game, &game.local(), &render}) {
    Task<> later;
    const Task<> task = queue->launch([&] {
      const char* name = queue == &render ? "Render" : "Game";
      later = queue->launch(nothing);
      TAKT_EXPECT_MISUSE(later.wait(), name);
      TAKT_EXPECT_MISUSE(scheduler.launch(after(later), nothing).wait(), name);
    });
    task.wait();
    EXPECT_EQ(later.wait(), Status::done);
  }
}

TEST_P(Misuse, ButWaitingForAnyIsFineIfAnotherTaskCanEnd) {
  const Task<std::size_t> first = game.launch(
      [&] { return when_any(scheduler, game.fence(), scheduler.launch(nothing)).get(); });
  EXPECT_EQ(first.get(), 1U);
}

TEST_P(Misuse, WaitingForAGroupFromAMember) {
  TaskGroup group{scheduler};
  group.post([&] { TAKT_EXPECT_MISUSE(group.wait(), "group"); });
  EXPECT_EQ(group.wait(), Status::done);
}

TEST_P(Misuse, CompleteAfterOutsideATaskOrOnItself) {
  TAKT_EXPECT_MISUSE(this_task::complete_after(Event{scheduler}), "outside");
  Task<> task;
  task = game.launch([&] { TAKT_EXPECT_MISUSE(this_task::complete_after(task), "itself"); });
  EXPECT_EQ(task.wait(), Status::done);
}

TEST_P(Misuse, PumpingAQueueFromInsideIt) {
  game.post([&] {
    TAKT_EXPECT_MISUSE(game.pump(), "inside");
    TAKT_EXPECT_MISUSE(game.run(), "inside");
    TAKT_EXPECT_MISUSE(game.detach(), "inside");
  });
  game.local().post([&] { TAKT_EXPECT_MISUSE(game.local().pump(), "inside"); });
  EXPECT_EQ(game.pump().ran, 2U);
  EXPECT_TRUE(game.is_current());
}

TEST_P(Misuse, ServingAnotherThreadsQueues) {
  render.start();
  TAKT_EXPECT_MISUSE(render.pump(), "Render");
  TAKT_EXPECT_MISUSE(render.local().pump(), "Render");
  TAKT_EXPECT_MISUSE(render.run(), "Render");
  TAKT_EXPECT_MISUSE(render.detach(), "Render");
  EXPECT_NE(render.launch(here).get(), here());
}

TEST_P(Misuse, AttachingOrStartingTwice) {
  TAKT_EXPECT_MISUSE(game.attach(), "already");
  TAKT_EXPECT_MISUSE(render.attach(), "already");
  TAKT_EXPECT_MISUSE(game.start(), "already");
  render.start();
  TAKT_EXPECT_MISUSE(render.start(), "already");
  game.detach();
  TAKT_EXPECT_MISUSE(render.attach(), "already");
  EXPECT_EQ(render.fence().wait(), Status::done);
}

TEST_P(MisuseWithWorkers, AttachingAWorker) {
  watch(scheduler.launch([&] { TAKT_EXPECT_MISUSE(render.attach(), "worker"); }));
}

TEST_P(Misuse, StoppingAThreadFromItself) {
  render.start();
  EXPECT_EQ(render.launch([&] { TAKT_EXPECT_MISUSE(render.stop(), "Render"); }).wait(),
            Status::done);
}

TEST_P(Misuse, AFallbackFromAnotherScheduler) {
  Scheduler other{{.workers = 0}};
  TAKT_EXPECT_MISUSE(NamedThread(other, "Audio", {.fallback = &game}), "fallback");
}

TEST_P(Misuse, ShuttingDownFromATask) {
  render.start();
  const auto shut_down = [&] { TAKT_EXPECT_MISUSE(scheduler.shutdown(), "task"); };
  for (Executor* executor : std::array<Executor*, 3>{&scheduler, &game, &render}) {
    executor->launch(shut_down).wait();
    EXPECT_EQ(scheduler.launch(nothing).wait(), Status::done);
  }
  game.post(shut_down);
  EXPECT_EQ(game.pump().ran, 1U);
}

TEST_P(Misuse, StartingAThreadAfterShutdown) {
  scheduler.shutdown();
  TAKT_EXPECT_MISUSE(render.start(), "shut");
}

}  // namespace
}  // namespace takt::test
