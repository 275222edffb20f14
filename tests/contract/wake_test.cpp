// No wake-up is lost, and no CPU is used for nothing. Each race is run many times with a spin time
// of 0, so that the other thread is often between its last look for work and its sleep.

#include <ctime>

#include "contract.hpp"

namespace takt::test {
namespace {

class WakeTest : public SchedulerTest {
 protected:
  WakeTest() { scheduler.set_spin(0ns); }

  // Hands `executor` one task at a time, so that no later submission can make up for a lost one.
  static void hand_over_singly(Executor& executor, const std::function<void()>& between = nothing) {
    Counter ran;
    for (int round = 0; round < rounds; ++round) {
      executor.post(every_priority.at(static_cast<std::size_t>(round % 3)), [&] { ran.add(); });
      between();
      // Spinning at first keeps this thread close behind the other.
      for (int spin = 0; spin < 500 && ran.value() <= round;) ++spin;
      ran.await(round + 1);
      jitter(round / 8);
    }
    EXPECT_EQ(ran.value(), rounds);
  }

  static constexpr int rounds = 2000;
};
TAKT_SUITE(Wake, WakeTest, 0);
TAKT_SUITE(WakeWorkers, WakeTest, 1);
TAKT_SUITE(Idle, GameTest, 1);

TEST_P(WakeWorkers, AWorkerThatIsFallingAsleepSeesNewWork) { hand_over_singly(scheduler); }

TEST_P(WakeWorkers, ATaskIsTakenEvenIfTheWorkerWokenForItIsDismissed) {
  bool lower = true;
  hand_over_singly(scheduler, [&] {
    scheduler.set_workers(lower ? 1 : workers() + 1);
    lower = !lower;
  });
}

TEST_P(Wake, ANamedThreadThatIsFallingAsleepSeesNewWork) {
  NamedThread render{scheduler, "Render"};
  NamedThread rhi{scheduler, "Rhi", {.fallback = &render}};
  render.start();
  hand_over_singly(render);
  hand_over_singly(rhi.local());
}

TEST_P(Wake, AThreadThatIsFallingAsleepSeesARequestToReturn) {
  NamedThread game{scheduler, "Game"};
  game.attach();
  Counter returned;
  const std::jthread other{[&] {
    for (int round = 0; round < rounds; ++round) {
      jitter(round);
      game.request_return();
      returned.await(round + 1);
    }
  }};
  for (int round = 0; round < rounds; ++round) {
    game.run();
    returned.add();
  }
}

TEST_P(Wake, TwoWaitersThatAreFallingAsleepBothSeeTheEnd) {
  std::vector<Event> events;
  events.reserve(rounds);
  for (int round = 0; round < rounds; ++round) events.emplace_back(scheduler);
  Counter woken;
  const auto wait = [&] {
    for (const Event& event : events) {
      EXPECT_EQ(event.wait(), Status::done);
      woken.add();
    }
  };
  race({wait, wait, [&] {
          for (int round = 0; const Event& event : events) {
            jitter(round);
            event.trigger();
            woken.await(2 * ++round);
          }
        }});
}

TEST_P(Wake, AWaiterThatIsFallingAsleepSeesAPrerequisiteBecomeReady) {
  const BusyWorkers busy{scheduler};
  NamedThread opener{scheduler, "Opener"};
  opener.start();
  for (int round = 0; round < rounds; ++round) {
    const Task<> opened = opener.launch([round] { jitter(round / 4); });
    const Task<> prerequisite = scheduler.launch(after(opened), nothing);
    ASSERT_EQ(scheduler.launch(after(prerequisite), nothing).wait(), Status::done);
  }
}

// Whether the process uses next to no CPU for a while.
bool rests() {
  const std::clock_t start = std::clock();
  std::this_thread::sleep_for(20ms);
  return std::clock() - start < CLOCKS_PER_SEC / 2000;
}

TEST_P(Idle, NobodyUsesCpuOnceTheSpinTimeIsOver) {
  const std::clock_t start = std::clock();
  std::this_thread::sleep_for(20ms);
  if (std::clock() - start >= CLOCKS_PER_SEC / 55) GTEST_SKIP() << "std::clock is not CPU time";
  render.start();
  scheduler.set_spin(1h);
  EXPECT_EQ(scheduler.spin(), Duration{1h});
  watch(scheduler.launch(nothing));
  scheduler.set_spin(100us);
  const Task<> blocked = scheduler.launch([] { await(rests); });
  let_others_run();
  EXPECT_EQ(blocked.wait(), Status::done);
}

TEST_P(Idle, ALongSpinDelaysNeitherWorkNorShutdown) {
  scheduler.set_workers(std::min(workers(), 2));
  scheduler.set_spin(Duration::forever());
  render.start();
  const Task<> task = scheduler.launch(after(render.fence()), nothing);
  EXPECT_EQ(watch(task), Status::done);
  EXPECT_EQ(Event{scheduler}.wait_for(1ms), Status::pending);
  render.stop();
  scheduler.shutdown();
}

}  // namespace
}  // namespace takt::test
