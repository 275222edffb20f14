// Frames, and how background work gives way to them.

#include "contract/contract.hpp"

namespace takt::test {
namespace {

TAKT_SUITE(Frames, GameTest, 0);
TAKT_SUITE(BesideAFrame, GameTest, 2, 8);
TAKT_SUITE(Yielding, GameTest, 1, 1);

TEST_P(Frames, AreCountedAsTheyEndAndLateIfOverBudget) {
  {
    const Frame frame{scheduler, {.budget = Duration::forever()}};
    EXPECT_EQ(scheduler.stats().frames.count, 0U);
  }
  {
    const Frame frame{scheduler, {.budget = 1ms}};
    delay(scheduler, 2ms).wait();
  }
  EXPECT_EQ(scheduler.stats().frames.count, 2U);
  EXPECT_EQ(scheduler.stats().frames.late, 1U);
}

TEST_P(Frames, OverlapOnGameAndRender) {
  render.start();
  std::atomic<int> items = 0;
  const auto work = [&] {
    const Frame frame{scheduler, {.budget = 1h}};
    parallel_for(scheduler, 100, [&](std::size_t) { ++items; });
  };
  for (int i = 0; i < 20; ++i) {
    render.post(work);
    work();
  }
  render.fence().wait();
  EXPECT_EQ(items, 4000);
  EXPECT_EQ(scheduler.stats().frames.count, 40U);
  EXPECT_EQ(scheduler.stats().frames.late, 0U);
}

TEST_P(Frames, WaitForNoTask) {
  const Event event{scheduler};
  Task<> task;
  {
    const Frame frame{scheduler};
    task = scheduler.launch(after(event), nothing);
  }
  EXPECT_EQ(task.status(), Status::pending);
}

TEST_P(Frames, DoNotHoldUpResizingOrShutdown) {
  {
    const Frame frame{scheduler, {.budget = Duration::forever()}};
    scheduler.set_workers(1);
    EXPECT_EQ(watch(scheduler.launch(nothing)), Status::done);
    scheduler.shutdown();
    const Frame afterwards{scheduler};
  }
  EXPECT_EQ(scheduler.stats().frames.count, 2U);
}

TEST_P(BesideAFrame, BackgroundPipesGraphsAndCoroutinesLeaveAWorkerFree) {
  Gate gate;
  const auto block = [&] { gate.wait(); };
  const auto coroutine = [&](Scheduler& own) -> Task<> {
    co_await resume_on(own, background);
    block();
  };
  Pipe pipe{scheduler, {.width = 100}};
  Graph graph{scheduler};
  std::vector<Task<>> tasks;
  for (int i = 0; i < workers(); ++i) {
    tasks.push_back(pipe.launch(background, block));
    tasks.push_back(coroutine(scheduler));
    graph.add(background, block);
  }
  tasks.push_back(graph.launch());
  gate.await_arrivals(workers() - 1);
  {
    const Frame frame{scheduler};
    EXPECT_EQ(watch(scheduler.launch(let_others_run)), Status::done);
  }
  EXPECT_EQ(gate.arrivals(), workers() - 1);
  gate.open();
  EXPECT_EQ(when_all(scheduler, tasks).wait(), Status::done);
}

TEST_P(Yielding, APipeAGraphAndACoroutineLearnOfMoreUrgentWork) {
  const auto yields = [&] {
    scheduler.post(background, nothing);
    EXPECT_FALSE(this_task::should_yield());
    scheduler.post(nothing);
    await(this_task::should_yield);
  };
  const auto coroutine = [&](Scheduler& own) -> Task<> {
    co_await resume_on(own, background);
    yields();
  };
  Pipe pipe{scheduler};
  Graph graph{scheduler};
  graph.add(background, yields);
  EXPECT_EQ(watch(pipe.launch(background, yields)), Status::done);
  EXPECT_EQ(watch(graph.launch()), Status::done);
  EXPECT_EQ(watch(coroutine(scheduler)), Status::done);
}

TEST_P(Yielding, ABusyBackgroundPipeLetsNormalWorkInBetweenItsTasks) {
  Journal journal;
  Pipe pipe{scheduler};
  BusyWorkers busy{scheduler};
  pipe.post(background, [&] { scheduler.post(journal.step(0)); });
  const Task<> next = pipe.launch(background, journal.step(1));
  busy.release();
  watch(next);
  EXPECT_EQ(journal.steps(), in_order(2));
}

TEST_P(Yielding, ACoroutineThatYieldsForEverEndsAtShutdown) {
  const auto forever = [](Scheduler& own) -> Task<> {
    for (;;) {
      co_await resume_on(own, background);
      await(this_task::should_yield);
    }
  };
  const Task<> task = forever(scheduler);
  EXPECT_EQ(watch(scheduler.launch(nothing)), Status::done);
  scheduler.shutdown();
  EXPECT_EQ(task.status(), Status::cancelled);
}

}  // namespace
}  // namespace takt::test
