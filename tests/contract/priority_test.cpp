// Which queued task starts next, and how background work is kept out of the way.

#include <algorithm>

#include "contract.hpp"

namespace takt::test {
namespace {

TAKT_SUITE(Priorities, SchedulerTest, 1);
TAKT_SUITE(Background, ConfigTest, 2);

// Posts the least urgent first, and numbers each task by its priority.
void post_mixed(Scheduler& scheduler, Journal& journal, Counter& ran) {
  for (int i = 0; i < 30; ++i) {
    const int rank = 2 - i % 3;
    scheduler.post(every_priority.at(static_cast<std::size_t>(rank)), [&, rank] {
      journal.add(rank);
      ran.add();
    });
  }
}

TEST_P(Priorities, MoreUrgentWorkStartsFirstWhoeverQueuedIt) {
  const BusyWorkers others{scheduler, 1};
  Journal journal;
  Counter ran;
  Gate gate;
  scheduler.post([&] {
    post_mixed(scheduler, journal, ran);
    gate.wait();
  });
  gate.await_arrivals();
  post_mixed(scheduler, journal, ran);
  race({[&] { post_mixed(scheduler, journal, ran); }});
  gate.open();
  ran.await(90);
  const Steps ranks = journal.steps();
  EXPECT_TRUE(std::ranges::is_sorted(ranks)) << testing::PrintToString(ranks);
}

TEST_P(Priorities, ADependantDoesNotOvertakeMoreUrgentWork) {
  const BusyWorkers others{scheduler, 1};
  for (const std::size_t rank : {1U, 2U}) {
    Journal journal;
    Gate gate;
    const Task<> first = scheduler.launch([&] { gate.wait(); });
    const Task<> dependant =
        scheduler.launch(every_priority.at(rank), after(first), journal.step(1));
    gate.await_arrivals();
    const Task<> urgent = scheduler.launch(every_priority.at(rank - 1), journal.step(0));
    gate.open();
    watch(dependant);
    watch(urgent);
    EXPECT_EQ(journal.steps(), in_order(2));
  }
}

TEST_P(Priorities, AWaitPullsABackgroundPrerequisiteAheadOfNormalWork) {
  NamedThread game{scheduler, "Game"};
  game.attach();
  BusyWorkers busy{scheduler};
  Journal journal;
  for (int i = 0; i < 100; ++i) scheduler.post(journal.step(2));
  const Task<> slow = scheduler.launch(background, journal.step(0));
  scheduler.launch(high, after(slow), journal.step(1)).wait();
  EXPECT_EQ(journal.steps(), in_order(2));
  busy.release();
  scheduler.shutdown();
}

TEST_P(Priorities, ShouldYieldTurnsTrueOnlyForMoreUrgentWork) {
  const BusyWorkers others{scheduler, 1};
  EXPECT_FALSE(this_task::should_yield());
  for (const std::size_t rank : {2U, 1U}) {
    Gate gate;
    Counter looked;
    const Task<> task = scheduler.launch(every_priority.at(rank), [&] {
      gate.wait();
      EXPECT_FALSE(this_task::should_yield());
      looked.add();
      await(this_task::should_yield);
    });
    gate.await_arrivals();
    const Task<> peer = scheduler.launch(every_priority.at(rank), nothing);
    gate.open();
    looked.await(1);
    scheduler.post(every_priority.at(rank - 1), nothing);
    watch(task);
    watch(peer);
  }
}

// Floods the pool with background work that blocks, and expects `cap` of it to start.
void expect_background_cap(Scheduler& scheduler, int cap) {
  Gate gate;
  for (int i = 0; i < 100; ++i) scheduler.post(background, [&] { gate.wait(); });
  gate.await_arrivals(cap);
  let_others_run();
  EXPECT_EQ(watch(scheduler.launch(nothing)), Status::done);
  let_others_run();
  EXPECT_EQ(gate.arrivals(), cap);
  gate.open();
  gate.await_arrivals(100);
  scheduler.shutdown();
}

TEST_P(Background, OneWorkerStaysFreeOfIt) {
  Config settings = config();
  settings.max_background = 1000;
  Scheduler scheduler{settings};
  expect_background_cap(scheduler, workers() - 1);
}

TEST_P(Background, OneWorkerStaysFreeOfItByDefault) {
  Scheduler scheduler{config()};
  scheduler.set_workers(4);
  expect_background_cap(scheduler, 3);
}

TEST_P(Background, ItsCapCanBeLowered) {
  Config settings = config();
  settings.max_background = 1;
  Scheduler scheduler{settings};
  expect_background_cap(scheduler, 1);
}

TEST_P(Background, AWaitIsExemptFromTheCap) {
  Config settings = config();
  settings.max_background = 1;
  Scheduler scheduler{settings};
  const Task<int> outer = scheduler.launch(
      background, [&] { return scheduler.launch(background, [] { return 7; }).get(); });
  watch(outer);
  EXPECT_EQ(outer.get(), 7);
}

TEST_P(Background, ABlockedTaskDoesNotUseUpTheCap) {
  Config settings = config();
  settings.max_background = 1;
  Scheduler scheduler{settings};
  const Event event{scheduler};
  const Task<> waiter = scheduler.launch(background, [&] { event.wait(); });
  scheduler.post(background, [event] { event.trigger(); });
  EXPECT_EQ(watch(waiter), Status::done);
}

TEST_P(Background, ADependantCountsAgainstTheCap) {
  Scheduler scheduler{config()};
  Gate start;
  Gate gate;
  for (int i = 0; i < workers(); ++i) {
    scheduler.post(background, after(scheduler.launch([&] { start.wait(); })),
                   [&] { gate.wait(); });
  }
  start.await_arrivals(workers());
  start.open();
  gate.await_arrivals(workers() - 1);
  let_others_run();
  EXPECT_EQ(watch(scheduler.launch(nothing)), Status::done);
  gate.open();
  scheduler.shutdown();
}

}  // namespace
}  // namespace takt::test
