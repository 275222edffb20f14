// When threads sleep. Each test waits for the right state, and the watchdog reports a wrong one.

#include <fstream>
#include <optional>
#include <string>

#include "contract/contract.hpp"

namespace takt::test {
namespace {

class IdleTest : public SchedulerTest {
 protected:
  IdleTest() {
    scheduler.set_spin(0ms);
    await_sleep();
  }

  /// Until no thread has woken for a while.
  void await_sleep() {
    await([this] {
      const std::string before = report();
      std::this_thread::sleep_for(20ms);
      return before.find(runnable) == std::string::npos && report() == before;
    });
  }

  /// Until some thread has been awake at each of many looks.
  void await_readiness() {
    for (int looks = 0; looks < 10; let_others_run()) {
      looks = report().find(runnable) != std::string::npos ? looks + 1 : 0;
    }
  }

  /// The state of each thread, and how often it has gone to sleep.
  std::string report() {
    std::string lines;
    for (const ThreadInfo& thread : scheduler.threads()) {
      std::ifstream status{"/proc/self/task/" + std::to_string(thread.os_id) + "/status"};
      for (std::string line; std::getline(status, line);) {
        if (line.starts_with("State:") || line.starts_with("voluntary_")) lines += line;
      }
    }
    return lines;
  }

  static constexpr const char* runnable = "(running)";
  static constexpr FrameOptions endless{.budget = Duration::forever()};
};
TAKT_SUITE(Idle, IdleTest, 1, 8);

TEST_P(Idle, WorkersStayReadyUntilTheLastOfTwoFramesEnds) {
  std::optional<Frame> first{std::in_place, scheduler, endless};
  await_readiness();
  {
    const Frame second{scheduler, endless};
    first.reset();
    await_readiness();
  }
  await_sleep();
}

TEST_P(Idle, WorkersSleepOnceTheBudgetHasPassed) {
  const Frame frame{scheduler, {.budget = 5ms}};
  await_sleep();
}

TEST_P(Idle, ATimerIsNotPolled) {
  const Task<> timer = delay(scheduler, 1h);
  const std::jthread waiter{[&] { EXPECT_EQ(timer.wait(), Status::cancelled); }};
  await_sleep();
  timer.cancel();
}

}  // namespace
}  // namespace takt::test
