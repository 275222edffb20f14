// A profiler's signals interrupt every sleep. None may end a wait early, or lose a wake-up.

#include <unistd.h>

#include <atomic>
#include <chrono>
#include <csignal>
#include <filesystem>
#include <string>
#include <takt/takt.hpp>
#include <thread>

#include "support/fixture.hpp"

namespace takt::test {
namespace {

using Clock = std::chrono::steady_clock;
constexpr std::chrono::milliseconds a_while{5};

std::atomic<int> signals_handled = 0;

/// Keeps signalling every other thread, with a handler that restarts no system call.
class Hail {
 public:
  Hail() {
    struct sigaction action{};
    action.sa_handler = [](int) { ++signals_handled; };
    sigaction(SIGURG, &action, &previous_);
    thread_ = std::jthread{[](const std::stop_token& stop) {
      while (!stop.stop_requested()) {
        // The POSIX back end does not know the kernel's numbers for its threads.
        for (const auto& entry : std::filesystem::directory_iterator{"/proc/self/task"}) {
          const pid_t thread = std::stoi(entry.path().filename());
          if (thread != gettid()) tgkill(getpid(), thread, SIGURG);
        }
        std::this_thread::sleep_for(a_while / 20);
      }
    }};
  }
  ~Hail() {
    thread_ = {};
    sigaction(SIGURG, &previous_, nullptr);  // by default it is ignored, so a late one is harmless
  }
  Hail(const Hail&) = delete;
  Hail& operator=(const Hail&) = delete;

 private:
  struct sigaction previous_{};
  std::jthread thread_;
};

TAKT_SUITE(Signals, SchedulerTest, 0, 8);

TEST_P(Signals, NeitherEndAWaitEarlyNorLoseAWakeUp) {
  NamedThread game{scheduler, "Game"};
  NamedThread render{scheduler, "Render"};
  game.attach();
  const Hail hail;
  signals_handled = 0;
  for (int round = 0; round < 3 || signals_handled < 200; ++round) {
    render.start();
    const auto began = Clock::now();
    EXPECT_EQ(Event{scheduler}.wait_for(a_while), Status::pending);
    const auto nap = [&] { delay(scheduler, a_while).get(); };
    EXPECT_EQ(render.launch(after(scheduler.launch(nap)), nap).wait(), Status::done);
    EXPECT_GE(Clock::now() - began, 3 * a_while);
    render.stop();
  }
  const Task<> endless = delay(scheduler, Duration::forever());
  scheduler.shutdown();
  EXPECT_EQ(endless.status(), Status::cancelled);
}

}  // namespace
}  // namespace takt::test
