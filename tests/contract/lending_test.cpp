// A waiter with nothing to run lends its core, and waiting tasks never starve queued ones.

#include <algorithm>
#include <string>

#include "waiters.hpp"

namespace takt::test {
namespace {

TAKT_SUITE(Lending, GameTest, 1, 2);
TAKT_SUITE(LendingScale, ConfigTest, 1, 1);
TAKT_SUITE(ManyWaiters, ConfigTest, 0, 2);

std::ptrdiff_t standby_threads(const Scheduler& scheduler) {
  return std::ranges::count(scheduler.threads(), ThreadRole::standby, &ThreadInfo::role);
}

// Launches tasks that wait for an event, and queues its trigger behind them.
Task<> waiters_before_their_trigger(Scheduler& scheduler, int count, TaskOptions trigger = normal) {
  const Event loaded{scheduler};
  std::vector<Task<>> waiters(static_cast<std::size_t>(count));
  for (Task<>& waiter : waiters) waiter = scheduler.launch([loaded] { loaded.get(); });
  scheduler.post(trigger, [loaded] { loaded.trigger(); });
  return when_all(scheduler, waiters);
}

TEST_P(Lending, EveryKindOfWaitLendsToQueuedFrameWork) {
  const BusyWorkers busy{scheduler, 1};
  for (const KindOfWait& wait : every_kind_of_wait()) {
    Gate started;
    Gate other_ran;
    Task<std::thread::id> other;
    const auto body = [&] {
      started.open();
      other_ran.wait();
    };
    wait.play(scheduler, body, [&] {
      started.wait();
      other = scheduler.launch([&] {
        other_ran.open();
        return here();
      });
    });
    EXPECT_NE(other.get(), here()) << wait.name;
  }
}

TEST_P(Lending, EveryKindOfThreadLendsToWorkThatArrivesWhileItSleeps) {
  NamedThread audio{scheduler, "Audio"};
  audio.start();
  render.start();
  const BusyWorkers busy{scheduler};
  const auto play = [&] {
    const Task<> mix = audio.launch([&] {
      await_sleepers(scheduler);
      watch(scheduler.launch(high, nothing));
      watch(scheduler.launch(nothing));
    });
    EXPECT_EQ(mix.wait(), Status::done);
  };
  play();
  race({play});
  watch(render.launch(play));
}

TEST_P(Lending, ALentCoreJoinsTheLoopOfAnUnneededTask) {
  render.start();
  const BusyWorkers busy{scheduler, 1};
  Rendezvous rendezvous;
  Gate started;
  const Task<> unneeded = scheduler.launch([&] {
    started.open();
    parallel_for(scheduler, {.grain = 1}, 2, [&](std::size_t) { rendezvous.meet(); });
  });
  started.wait();
  EXPECT_EQ(render.launch([&] { watch(unneeded); }).wait(), Status::done);
}

TEST_P(Lending, AnOutsideThreadLendsNothingToBackgroundWork) {
  render.start();
  const BusyWorkers busy{scheduler};
  const Task<> streaming = scheduler.launch(background, nothing);
  const auto use_the_loan = [&] {
    watch(scheduler.launch([&] { scheduler.post(background, nothing); }));
    let_others_run();
  };
  render.launch(use_the_loan).get();
  EXPECT_EQ(streaming.status(), Status::pending);
}

TEST_P(Lending, AThreadOnLoanPassesNothingOnToBackgroundWork) {
  render.start();
  const BusyWorkers busy{scheduler};
  const Task<> streaming = scheduler.launch(background, nothing);
  const auto wait_on_the_loan = [&] {
    watch(scheduler.launch([&] { delay(scheduler, 10ms).get(); }));
  };
  render.launch(wait_on_the_loan).get();
  EXPECT_EQ(streaming.status(), Status::pending);
}

TEST_P(Lending, OneWaiterLendsOneCore) {
  render.start();
  const BusyWorkers busy{scheduler};
  Gate hold;
  TaskGroup others{scheduler};
  for (int i = 0; i < 4; ++i) others.post([&] { hold.wait(); });
  render
      .launch([&] {
        hold.await_arrivals();
        let_others_run();
      })
      .get();
  EXPECT_EQ(hold.arrivals(), 1);
  hold.open();
}

TEST_P(Lending, TheLoanEndsWithTheWait) {
  render.start();
  const BusyWorkers busy{scheduler};
  Gate hold;
  const Task<> first = scheduler.launch([&] { hold.wait(); });
  const Task<> second = scheduler.launch(nothing);
  render.launch([&] { hold.await_arrivals(); }).get();
  hold.open();
  watch(first);
  let_others_run();
  EXPECT_EQ(second.status(), Status::pending);
}

TEST_P(Lending, ATimedWaitOffTheWorkersLendsNothing) {
  const BusyWorkers busy{scheduler};
  const Task<> other = scheduler.launch(nothing);
  EXPECT_EQ(Event{scheduler}.wait_for(5ms), Status::pending);
  EXPECT_EQ(other.status(), Status::pending);
}

TEST_P(Lending, AWaitWithNothingQueuedAddsNoThread) {
  const BusyWorkers busy{scheduler};
  delay(scheduler, 5ms).get();
  EXPECT_EQ(standby_threads(scheduler), 0);
}

TEST_P(Lending, TheReportNamesQueuedWorkThatNoWorkerIsFreeFor) {
  BusyWorkers busy{scheduler};
  const std::string calm = scheduler.explain_waits();
  const Task<> queued = scheduler.launch(nothing);
  const std::string report = scheduler.explain_waits();
  EXPECT_EQ(calm.find("queued"), std::string::npos) << calm;
  EXPECT_NE(report.find("queued"), std::string::npos) << report;
  std::cerr << report << "\n";
  busy.release();
  watch(queued);
  EXPECT_EQ(scheduler.explain_waits(), calm);
}

TEST_P(LendingScale, ThousandsOfWaitersDoNotStarveTheirTriggerAndTheirThreadsEnd) {
  Scheduler scheduler{config()};
  EXPECT_EQ(watch(waiters_before_their_trigger(scheduler, runs_at_full_speed() ? 2000 : 100)),
            Status::done);
  await([&] { return standby_threads(scheduler) == 0; });
  EXPECT_EQ(log.text(), "");
}

TEST_P(LendingScale, MoreWaitersThanThereMayBeThreadsDoNotStarveTheirTrigger) {
  if (!runs_at_full_speed() || sizeof(void*) < 8) GTEST_SKIP() << "too many threads";
  Scheduler scheduler{config()};
  EXPECT_EQ(watch(waiters_before_their_trigger(scheduler, 6000)), Status::done);
  await([&] { return standby_threads(scheduler) == 0; });
}

TEST_P(ManyWaiters, DoNotStarveATriggerOfAnyPriority) {
  Scheduler scheduler{config()};
  for (const TaskOptions trigger : every_priority) {
    EXPECT_EQ(waiters_before_their_trigger(scheduler, 80, trigger).wait(), Status::done);
  }
}

TEST_P(ManyWaiters, DoNotStarveTheirTriggerAtShutdown) {
  Scheduler scheduler{config()};
  const Task<> all = waiters_before_their_trigger(scheduler, 80);
  scheduler.shutdown();
  EXPECT_EQ(all.status(), Status::done);
}

TEST_P(ManyWaiters, InTheBackgroundDoNotStarveTheirTrigger) {
  Config settings = config();
  settings.max_background = 1;
  Scheduler scheduler{settings};
  const Event loaded{scheduler};
  TaskGroup group{scheduler};
  for (int i = 0; i < 80; ++i) group.post(background, [&] { loaded.get(); });
  scheduler.post(background, [loaded] { loaded.trigger(); });
  EXPECT_EQ(group.wait(), Status::done);
}

}  // namespace
}  // namespace takt::test
