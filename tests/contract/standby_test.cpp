// A blocked worker lends its place to a standby thread.

#include <algorithm>

#include "contract.hpp"

namespace takt::test {
namespace {

class StandbyTest : public ConfigTest {
 protected:
  Config with_standby(int cap) {
    Config settings = config();
    settings.max_standby = cap;
    return settings;
  }

  static int standby_threads(const Scheduler& scheduler) {
    return static_cast<int>(
        std::ranges::count(scheduler.threads(), ThreadRole::standby, &ThreadInfo::role));
  }

  // Blocks every worker in `block`, and expects as many others to be running soon after.
  void expect_places_to_be_lent(const std::function<void(const Event&, Gate&)>& block) {
    Gate gate;
    Counter blocking;
    Scheduler scheduler{config()};
    const Event event{scheduler};
    for (int i = 0; i < workers(); ++i) {
      scheduler.post([&] {
        blocking.add();
        block(event, gate);
      });
    }
    blocking.await(workers());
    BusyWorkers{scheduler}.release();
    EXPECT_GE(standby_threads(scheduler), 1);
    event.trigger();
    gate.open();
    scheduler.shutdown();
  }
};
TAKT_SUITE(Standby, StandbyTest, 1);

TEST_P(Standby, TakesThePlaceOfAWorkerThatWaits) {
  expect_places_to_be_lent([](const Event& event, Gate&) { event.wait(); });
}

TEST_P(Standby, TakesThePlaceOfAWorkerInATimedWait) {
  expect_places_to_be_lent([](const Event& event, Gate&) { event.wait_for(1h); });
}

TEST_P(Standby, TakesThePlaceOfAWorkerInABlockingScope) {
  expect_places_to_be_lent([](const Event&, Gate& gate) {
    const BlockingScope scope;
    gate.wait();
  });
}

TEST_P(Standby, TakesOverWhatTheBlockedWorkerHadLaunched) {
  Scheduler scheduler{config()};
  const BusyWorkers others{scheduler, 1};
  const Task<> task = scheduler.launch([&] {
    const Event event{scheduler};
    scheduler.post([event] { event.trigger(); });
    event.wait();
  });
  EXPECT_EQ(watch(task), Status::done);
}

TEST_P(Standby, NestedScopesLendOnePlace) {
  Gate blocked;
  Scheduler scheduler{config()};
  scheduler.post([&] {
    const BlockingScope outer;
    {
      const BlockingScope ended;
    }
    const BlockingScope inner;
    blocked.wait();
  });
  blocked.await_arrivals();
  const BusyWorkers busy{scheduler};
  const Task<> surplus = scheduler.launch(nothing);
  EXPECT_EQ(surplus.wait_for(2ms), Status::pending);
  blocked.open();
}

TEST_P(Standby, ThePlaceIsGivenBackAndTheThreadUsedAgain) {
  Scheduler scheduler{with_standby(2)};
  const BusyWorkers others{scheduler, 1};
  for (int round = 0; round < 20; ++round) {
    watch(scheduler.launch([&] {
      const BlockingScope scope;
      watch(scheduler.launch(nothing));
    }));
  }
  EXPECT_LE(standby_threads(scheduler), 2);
  // A surplus worker leaves between two tasks, so one may yet be started before it has noticed.
  await([&] {
    const BusyWorkers last{scheduler, workers() - 1};
    return scheduler.launch(nothing).wait_for(2ms) == Status::pending;
  });
}

TEST_P(Standby, AScopeDoesNothingOffTheWorkers) {
  Scheduler scheduler{config()};
  const BusyWorkers busy{scheduler};
  const BlockingScope scope;
  EXPECT_EQ(scheduler.launch(nothing).wait_for(2ms), Status::pending);
  EXPECT_EQ(standby_threads(scheduler), 0);
}

TEST_P(Standby, AtTheCapWaitersStillRunWhatTheyWaitFor) {
  constexpr int cap = 3;
  Scheduler scheduler{with_standby(cap)};
  const Event release{scheduler};
  Counter waiting;
  std::vector<Task<>> tasks(static_cast<std::size_t>(workers() + cap + 10));
  for (Task<>& task : tasks) {
    task = scheduler.launch([&] {
      const Task<> follow_up = scheduler.launch(after(release), nothing);
      waiting.add();
      follow_up.wait();
    });
  }
  waiting.await(workers() + cap);
  await([&] { return log.count(LogLevel::warning, "standby") > 0; });
  EXPECT_EQ(waiting.value(), workers() + cap);
  EXPECT_EQ(standby_threads(scheduler), cap);
  release.trigger();
  EXPECT_EQ(watch(when_all(scheduler, tasks)), Status::done);
}

}  // namespace
}  // namespace takt::test
