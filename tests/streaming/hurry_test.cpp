// set_priority, pipes that are ordered by priority, and inherited priority.

#include "streaming/streaming.hpp"

namespace takt::test {
namespace {

/// Its pipe starts nothing until `finish`, and then shows the priorities by the order of its tasks.
class PriorityPipeTest : public GameTest {
 protected:
  Task<> read(int step, TaskOptions options = background) {
    return disk.launch(options, journal.step(step));
  }
  Task<> load(int step, TaskOptions options = background) {
    return await_made(scheduler, [=, this] { return read(step, options); });
  }
  Steps finish() {
    const Task<> last = disk.launch(background, nothing);
    holder.release();
    last.wait();
    return journal.steps();
  }

  Journal journal;
  Pipe disk{scheduler, {.order = PipeOrder::priority}};
  PipeHolder holder{scheduler, disk};
};

TAKT_SUITE(Hurry, PriorityPipeTest, 0, 8);
TAKT_SUITE(HurryInThePool, GameTest, 1, 1);
TAKT_SUITE(HurryOnNamedThreads, GameTest, 0, 2);

TEST_P(Hurry, APipeStartsItsMostUrgentTaskFirst) {
  read(4);
  read(2, normal);
  read(0, high);
  read(5);
  read(3, normal);
  read(1, high);
  EXPECT_EQ(finish(), in_order(6));
}

TEST_P(Hurry, SetPriorityMovesAQueuedTaskEitherWay) {
  const Task<> lowered = read(3, high);
  read(2);
  read(1, normal);
  read(0).set_priority(Priority::high);
  lowered.set_priority(Priority::background);
  EXPECT_EQ(finish(), in_order(4));
}

TEST_P(Hurry, ItReachesWhatACoroutineAwaitsEitherWay) {
  const Task<> lowered = load(3, high);
  load(2);
  load(1, normal);
  nest(scheduler, load(0), 3).set_priority(Priority::high);
  lowered.set_priority(Priority::background);
  EXPECT_EQ(finish(), in_order(4));
}

TEST_P(Hurry, ItReachesLaterAwaits) {
  const Event go{scheduler};
  const auto later = [](Scheduler& own, Task<> first, std::function<Task<>()> make) -> Task<> {
    co_await first;
    co_await await_made(own, make);
  };
  read(1, normal);
  const Task<> lowered = later(scheduler, go, [this] { return read(2, high); });
  const Task<> raised = later(scheduler, go, [this] { return read(0); });
  lowered.set_priority(Priority::background);
  raised.set_priority(Priority::high);
  go.trigger();
  game.pump();
  EXPECT_EQ(finish(), in_order(3));
}

TEST_P(Hurry, ItReachesPrerequisitesThroughCombinations) {
  read(2, normal);
  const Event go{scheduler};
  const Task<> blocked = disk.launch(background, after(go), journal.step(1));
  scheduler
      .launch(background, after(when_all(scheduler, read(0), when_any(scheduler, blocked))),
              nothing)
      .set_priority(Priority::high);
  go.trigger();
  EXPECT_EQ(finish(), in_order(3));
}

TEST_P(Hurry, ItReachesChildrenAndTheGoalOfAWait) {
  read(2, normal);
  const Task<> parent = game.launch([&] { this_task::complete_after(read(0)); });
  game.pump();
  parent.set_priority(Priority::high);
  const Task<> goal = read(1);
  const Task<> waiter = launch_blocking(scheduler, [&] { goal.wait(); });
  await([&] {
    delay(scheduler, 0ms).wait();
    return scheduler.explain_waits().find("takt-block-0 has waited") != std::string::npos;
  });
  waiter.set_priority(Priority::high);
  EXPECT_EQ(finish(), in_order(3));
  waiter.wait();
}

TEST_P(Hurry, ItLowersNothingThatAMoreUrgentTaskNeeds) {
  const Task<> shared = read(0);
  const Task<> own_high = read(1, high);
  read(2, normal);
  const Task<> urgent = await_own(scheduler, shared);
  urgent.set_priority(Priority::high);
  scheduler.launch(after(shared, own_high), nothing).set_priority(Priority::background);
  shared.set_priority(Priority::background);
  EXPECT_EQ(finish(), (Steps{1, 0, 2}));
}

TEST_P(Hurry, ASharedTaskIsLoweredWithTheLastThatNeedsIt) {
  const Task<> shared = read(1, normal);
  read(0);
  for (const Task<>& user :
       {await_own(scheduler, shared), scheduler.launch(after(shared), nothing)})
    user.set_priority(Priority::background);
  EXPECT_EQ(finish(), in_order(2));
}

TEST_P(Hurry, LaunchingAfterALessUrgentTaskRaisesIt) {
  read(4);
  const Task<> for_normal = load(3);
  read(2, normal);
  const Task<> middle = scheduler.launch(background, after(when_all(scheduler, read(0))), nothing);
  scheduler.post(after(for_normal), nothing);
  scheduler.post(high, after(middle, load(1)), nothing);
  EXPECT_EQ(finish(), in_order(5));
}

TEST_P(Hurry, NeitherAnOrdinaryAwaitNorACombinationNorAGroupRaises) {
  TaskGroup group{scheduler};
  read(1);
  load(2);
  when_all(scheduler, read(3));
  group.add(read(4));
  read(0, normal);
  EXPECT_EQ(finish(), in_order(5));
}

TEST_P(Hurry, ItReachesThroughAnyNumberOfTasks) {
  read(1, normal);
  Task<> last = nest(scheduler, read(0), 20'000);
  for (int count = 0; count < 20'000; ++count)
    last = scheduler.launch(background, after(last), nothing);
  last.set_priority(Priority::high);
  EXPECT_EQ(finish(), in_order(2));
  last.wait();
}

TEST_P(HurryInThePool, QueuedTasksStartByTheirPresentPriority) {
  Journal journal;
  BusyWorkers busy{scheduler};
  Pipe fifo{scheduler};
  const Task<> lowered = scheduler.launch(high, journal.step(5));
  scheduler.post(journal.step(4));
  const Task<> restless = scheduler.launch(journal.step(0));
  for (const Priority priority : {Priority::background, Priority::normal, Priority::high})
    restless.set_priority(priority);
  const Task<> inherits = scheduler.launch(background, journal.step(1));
  scheduler.post(high, after(inherits), nothing);
  fifo.post(background, journal.step(2));
  fifo.launch(background, journal.step(3)).set_priority(Priority::high);
  lowered.set_priority(Priority::background);
  busy.release();
  watch(lowered);
  EXPECT_EQ(journal.steps(), in_order(6));
}

TEST_P(HurryInThePool, ChangingPrioritiesAgainAndAgainTakesNoMoreMemory) {
  BusyWorkers busy{scheduler};
  Pipe disk{scheduler, {.order = PipeOrder::priority}};
  Tally tally{1200};
  std::vector<Task<>> tasks;
  for (std::size_t item = 0; item < 1200; ++item) {
    Executor& executor = *std::array<Executor*, 3>{&scheduler, &disk, &game}.at(item % 3);
    tasks.push_back(executor.launch([&tally, item] { tally.visit(item); }));
  }
  std::size_t settled = 0;
  for (std::size_t round = 0; round < 60; ++round) {
    if (round == 6) settled = memory.live_bytes();
    for (const Task<>& task : tasks) task.set_priority(every_priority.at(round % 3).priority);
  }
  EXPECT_LE(memory.live_bytes(), settled);
  busy.release();
  when_all(scheduler, tasks).wait();
  EXPECT_TRUE(tally.each_once());
}

TEST_P(HurryOnNamedThreads, OnlyTheVeryTaskOvertakes) {
  Journal journal;
  const auto post_then_resume = [](NamedThread& thread, Task<> first, Journal& steps) -> Task<> {
    co_await first;
    thread.post(steps.step(4));
    co_await resume_on(thread);
    steps.add(5);
  };
  const Event go{scheduler};
  const Task<> coroutine = post_then_resume(game, go, journal);
  game.post(journal.step(1));
  scheduler.post(high, after(game.launch(journal.step(2))), nothing);
  when_all(scheduler, game.launch(journal.step(3))).set_priority(Priority::high);
  game.launch(journal.step(0)).set_priority(Priority::high);
  coroutine.set_priority(Priority::high);
  go.trigger();
  coroutine.wait();
  EXPECT_EQ(journal.steps(), in_order(6));
}

TEST_P(HurryOnNamedThreads, AWaitServesAHighTaskThatHasBeenLowered) {
  const Event go{scheduler};
  const Task<> task = game.launch(high, after(go), nothing);
  task.set_priority(Priority::normal);
  go.trigger();
  EXPECT_EQ(task.wait(), Status::done);
}

}  // namespace
}  // namespace takt::test
