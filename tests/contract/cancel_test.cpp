// Cancelling a task, and what that does to its dependants.

#include "contract.hpp"

namespace takt::test {
namespace {

TAKT_SUITE(Cancel, GameTest, 0);
TAKT_SUITE(CancelWhileRunning, SchedulerTest, 1);

TEST_P(Cancel, AQueuedTaskEndsAtOnceAndNeverRuns) {
  BusyWorkers busy{scheduler};
  TaskGroup group{scheduler};
  Lifetime capture;
  for (Executor* executor : std::array<Executor*, 4>{&scheduler, &group, &game, &game.local()}) {
    const Task<> task = executor->launch([token = capture.token()] { must_not_run(); });
    task.cancel();
    EXPECT_EQ(task.status(), Status::cancelled);
    EXPECT_EQ(capture.alive(), 0);
  }
  EXPECT_EQ(game.pump().ran, 0U);
  busy.release();
  scheduler.shutdown();
}

TEST_P(Cancel, ItDoesNotWaitForPrerequisitesOrTouchThem) {
  const Event event{scheduler};
  const Task<> task = scheduler.launch(after(event), must_not_run);
  const Task<> sibling = scheduler.launch(after(event), nothing);
  task.cancel();
  EXPECT_EQ(task.status(), Status::cancelled);
  EXPECT_EQ(event.status(), Status::pending);
  event.trigger();
  EXPECT_EQ(sibling.wait(), Status::done);
}

TEST_P(Cancel, AnEndedTaskIsLeftAsItIs) {
  const Task<int> task = scheduler.launch([] { return 7; });
  task.wait();
  task.cancel();
  EXPECT_EQ(task.get(), 7);
}

TEST_P(Cancel, DependantsAreCancelledOnlyOnceAllTheirPrerequisitesHaveEnded) {
  const Event start{scheduler};
  const Event other{scheduler};
  Lifetime capture;
  const Task<> first = scheduler.launch(after(start), must_not_run);
  const Task<> second = scheduler.launch(after(first, other), must_not_run);
  const Task<> third = render.launch(after(second), [token = capture.token()] { must_not_run(); });
  first.cancel();
  EXPECT_EQ(third.wait_for(1ms), Status::pending);
  EXPECT_EQ(second.status(), Status::pending);
  other.trigger();
  EXPECT_EQ(third.wait(), Status::cancelled);
  EXPECT_EQ(capture.alive(), 0);
  EXPECT_EQ(scheduler.launch(after(third), must_not_run).wait(), Status::cancelled);
}

TEST_P(Cancel, ItReleasesAWaiter) {
  const Event never{scheduler};
  const Task<> task = scheduler.launch(after(never), must_not_run);
  const std::jthread canceller{[&] {
    let_others_run();
    task.cancel();
  }};
  EXPECT_EQ(task.wait(), Status::cancelled);
}

TEST_P(Cancel, ARacedTaskEitherRunsOrIsCancelled) {
  render.start();
  Lifetime capture;
  for (int round = 0; round < 2000; ++round) {
    bool ran = false;
    Executor& executor = round % 2 == 0 ? static_cast<Executor&>(scheduler) : render;
    const Task<> first = scheduler.launch(nothing);
    const Task<> task = executor.launch(after(first), [&, token = capture.token()] { ran = true; });
    jitter(round);
    task.cancel();
    const Status status = task.wait();
    ASSERT_EQ(status, ran ? Status::done : Status::cancelled);
    ASSERT_EQ(capture.alive(), 0);
  }
}

TEST_P(Cancel, ATaskSeesOnlyItsOwnCancellation) {
  EXPECT_FALSE(this_task::cancelled());
  Task<> outer;
  outer = game.launch([&] {
    outer.cancel();
    EXPECT_FALSE(scheduler.launch(this_task::cancelled).get());
    EXPECT_TRUE(this_task::cancelled());
    parallel_for(scheduler, 100, [](std::size_t) { EXPECT_TRUE(this_task::cancelled()); });
  });
  EXPECT_EQ(outer.wait(), Status::done);
  EXPECT_FALSE(this_task::cancelled());
}

TEST_P(CancelWhileRunning, TheTaskIsToldAndEndsAsDone) {
  Gate gate;
  const Task<bool> task = scheduler.launch([&] {
    const bool before = this_task::cancelled();
    gate.wait();
    return !before && this_task::cancelled();
  });
  gate.await_arrivals();
  task.cancel();
  EXPECT_EQ(task.status(), Status::pending);
  gate.open();
  EXPECT_TRUE(task.get());
}

}  // namespace
}  // namespace takt::test
