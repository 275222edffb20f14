#include <algorithm>

#include "contract/contract.hpp"

namespace takt::test {
namespace {

using Clock = std::chrono::steady_clock;

TAKT_SUITE(Timers, GameTest, 0);
TAKT_SUITE(TimersOnWorkers, GameTest, 1);
TAKT_SUITE(TimersWithoutWorkers, GameTest, 0, 0);

TEST_P(Timers, NeverEndEarly) {
  for (const auto time : {-1ms, 0ms, 3ms}) {
    const auto began = Clock::now();
    EXPECT_EQ(delay(scheduler, time).wait(), Status::done);
    EXPECT_GE(Clock::now() - began, time);
  }
}

TEST_P(Timers, AShortOneOvertakesALongOne) {
  const Task<> endless = delay(scheduler, std::chrono::hours::max());
  let_others_run();
  EXPECT_EQ(delay(scheduler, 1ms).wait(), Status::done);
  EXPECT_EQ(endless.wait_for(1ms), Status::pending);
}

TEST_P(Timers, EndInTheOrderInWhichTheyAreDue) {
  std::vector<Task<>> timers;
  timers.reserve(100);
  for (int i = 0; i < 100; ++i) timers.push_back(delay(scheduler, 1ms + i * 10us));
  timers.back().wait();
  for (const Task<>& timer : timers) EXPECT_EQ(timer.status(), Status::done);
}

TEST_P(Timers, CancellingOneCancelsItsDependants) {
  const Task<> timer = delay(scheduler, 1h);
  const Task<> dependant = scheduler.launch(after(timer), must_not_run);
  timer.cancel();
  EXPECT_EQ(dependant.wait(), Status::cancelled);
}

TEST_P(TimersWithoutWorkers, CancelledOnesDoNotPileUp) {
  delay(scheduler, 1h).cancel();
  const std::size_t before = memory.live_bytes();
  for (int i = 0; i < 20'000; ++i) delay(scheduler, 1h).cancel();
  EXPECT_LT(memory.live_bytes(), before + 100'000);
}

TEST_P(Timers, AreCancelledAfterShutdown) {
  scheduler.shutdown();
  EXPECT_EQ(delay(scheduler, 1h).wait(), Status::cancelled);
}

TEST_P(Timers, WakeAThreadThatRuns) {
  const Task<> timer = delay(scheduler, 2ms);
  game.post(after(timer), [&] { game.request_return(); });
  game.run();
  EXPECT_EQ(timer.status(), Status::done);
}

TEST_P(TimersOnWorkers, NeedNoWorkerAndShareOneThread) {
  const BusyWorkers busy{scheduler};
  for (int i = 0; i < 3; ++i) EXPECT_EQ(watch(delay(scheduler, 1ms)), Status::done);
  EXPECT_EQ(std::ranges::count(scheduler.threads(), ThreadRole::timer, &ThreadInfo::role), 1);
}

TEST_P(TimersOnWorkers, OutlastTheWorkers) {
  const Task<> later = scheduler.launch(after(delay(scheduler, 2ms)), nothing);
  scheduler.set_workers(0);
  EXPECT_EQ(later.wait(), Status::done);
}

TEST_P(TimersWithoutWorkers, CreateNoThreadAndAreEndedByPumps) {
  const Task<> timer = delay(scheduler, 1ms);
  await([&] {
    game.pump();
    return timer.status() == Status::done;
  });
  EXPECT_EQ(delay(scheduler, 1ms).wait_for(1h), Status::done);
  EXPECT_EQ(scheduler.threads().size(), 1U) << "only Game";
}

TEST_P(TimersWithoutWorkers, WakeAWaiterThatWasAsleepFirst) {
  const Event event{scheduler};
  const std::jthread other{[&] {
    let_others_run();
    scheduler.post(after(delay(scheduler, 1ms)), [event] { event.trigger(); });
  }};
  EXPECT_EQ(event.wait(), Status::done);
}

TEST_P(TimersWithoutWorkers, GetTheirThreadWhenWorkersArrive) {
  const Task<> timer = delay(scheduler, 1ms);
  scheduler.set_workers(1);
  EXPECT_EQ(watch(timer), Status::done);
}

}  // namespace
}  // namespace takt::test
