// An ordinary thread is stopped wherever it happens to be inside takt, as if it had lost its CPU,
// and callbacks must go on meanwhile. A lock that both take makes the test hang.

#include <gtest/gtest.h>
#include <pthread.h>
#include <semaphore.h>

#include <atomic>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <functional>
#include <optional>
#include <takt/takt.hpp>
#include <thread>

#include "realtime/studio.hpp"
#include "support/fixture.hpp"

namespace takt::test {
namespace {

/// Unlike a `Counter`, it can be used in a signal handler.
class Semaphore {
 public:
  Semaphore() noexcept { sem_init(&native_, 0, 0); }
  ~Semaphore() { sem_destroy(&native_); }
  Semaphore(const Semaphore&) = delete;
  Semaphore& operator=(const Semaphore&) = delete;

  void post() noexcept { sem_post(&native_); }
  void wait() noexcept {
    while (sem_wait(&native_) != 0) continue;
  }

 private:
  sem_t native_{};
};

Semaphore has_stopped;
Semaphore may_go_on;

void stop_here(int /*signal*/) {
  const int before = errno;
  has_stopped.post();
  may_go_on.wait();
  errno = before;
}

void stop_soon(std::jthread& thread) {
  // Otherwise the signal would mostly find the thread still in its call to wake this one.
  std::this_thread::sleep_for(std::chrono::microseconds{20});
  pthread_kill(thread.native_handle(), SIGUSR1);
  has_stopped.wait();
}

class PreemptionTest : public testing::TestWithParam<int> {
 protected:
  PreemptionTest() {
    struct sigaction action{};
    action.sa_handler = stop_here;
    sigaction(SIGUSR1, &action, &previous_);
  }
  ~PreemptionTest() override { sigaction(SIGUSR1, &previous_, nullptr); }

  struct Options {
    bool restarts = false;     // each callback comes from a new thread, so `attach` is covered too
    bool serves_meter = true;  // the ordinary thread is attached to the real-time scheduler
  };

  void play_while_stopped_in(const std::function<void()>& chore) {
    play_while_stopped_in(chore, {});
  }
  void play_while_stopped_in(const std::function<void()>& chore, Options options) {
    const int stops = (runs_at_full_speed() ? 100 : 20) / (options.restarts ? 4 : 1);
    std::atomic<bool> has_resumed = false;
    Semaphore is_busy;
    std::jthread ordinary{[&](const std::stop_token& stop) {
      studio.game.attach();
      if (options.serves_meter) studio.meter.attach();
      while (!stop.stop_requested()) {
        chore();
        if (has_resumed.load() && has_resumed.exchange(false)) {
          options.serves_meter ? studio.pump() : static_cast<void>(studio.game.pump());
          is_busy.post();
        }
      }
      if (!options.serves_meter) studio.meter.attach();
      studio.pump();
    }};
    const std::function<void()> callback = [this] { studio.callback(); };
    std::optional<Driver> driver;
    for (int count = 0; count < stops; ++count) {
      if (options.restarts || count == 0) driver.emplace();
      has_resumed = true;
      is_busy.wait();
      stop_soon(ordinary);
      driver->call(callback);
      may_go_on.post();
    }
    ordinary = {};
    EXPECT_EQ(studio.wrong_results, 0);
    EXPECT_EQ(studio.posts_served, stops * Studio::posts_per_callback);
  }

  Studio studio{GetParam()};

 private:
  struct sigaction previous_{};
};

TAKT_SUITE(CallbacksGoOn, PreemptionTest, 0, 2);

TEST_P(CallbacksGoOn, WhileAThreadIsStoppedInStats) {
  play_while_stopped_in([this] { static_cast<void>(studio.dsp.stats()); });
}

TEST_P(CallbacksGoOn, WhileAThreadIsStoppedListingTheThreads) {
  play_while_stopped_in([this] { static_cast<void>(studio.dsp.threads()); }, {.restarts = true});
}

TEST_P(CallbacksGoOn, WhileAThreadIsStoppedInTheWaitReport) {
  play_while_stopped_in([this] { static_cast<void>(studio.dsp.explain_waits()); });
}

TEST_P(CallbacksGoOn, WhileAThreadIsStoppedInAFrame) {
  play_while_stopped_in([this] { const Frame frame{studio.dsp}; });
}

TEST_P(CallbacksGoOn, WhileAThreadIsStoppedEditingAGraph) {
  play_while_stopped_in([this] { const Mix mix{studio.dsp, 2, 4}; });
}

TEST_P(CallbacksGoOn, WhileTheServerIsStoppedInAPostOrAPump) {
  play_while_stopped_in([this] {
    studio.game.post([] {});
    studio.game.pump();
    studio.meter.post([] {});
    studio.meter.pump();
  });
}

TEST_P(CallbacksGoOn, WhileTheServerIsStoppedInAWaitOfItsOwnScheduler) {
  play_while_stopped_in([this] { delay(studio.ordinary, std::chrono::microseconds{60}).wait(); });
}

TEST_P(CallbacksGoOn, WhileAThreadIsStoppedSettingTheWorkers) {
  play_while_stopped_in([this] { studio.dsp.set_workers(GetParam()); });
}

TEST_P(CallbacksGoOn, WhileAThreadIsStoppedLaunchingOrAwaitingATask) {
  play_while_stopped_in([this] { studio.dsp.launch([] {}).wait(); });
}

TEST_P(CallbacksGoOn, WhileAThreadIsStoppedInAGraphOfLoopsOnTheSameWorkers) {
  const auto loop = [this] { parallel_for(studio.dsp, {.grain = 1}, 16, [](std::size_t) {}); };
  Mix other{studio.dsp, 2, 8, loop};
  play_while_stopped_in([&] { studio.wrong_results += other.play() ? 0 : 1; },
                        {.serves_meter = false});
}

TEST_P(CallbacksGoOn, WhenAThreadIsStoppedInMidCallbackWhileItReportsTheWaits) {
  // Each node outlasts any spinning, so the driver's thread often waits asleep.
  Mix mix{studio.dsp, 1, 3, [] { std::this_thread::sleep_for(std::chrono::microseconds{300}); }};
  std::jthread ordinary{[this](const std::stop_token& stop) {
    while (!stop.stop_requested()) static_cast<void>(studio.dsp.explain_waits());
  }};
  Semaphore has_begun;
  Semaphore has_ended;
  constexpr int stops = 100;
  Semaphore may_begin;
  const std::jthread driver{[&] {
    studio.audio.attach();
    for (int count = 0; count < stops; ++count) {
      may_begin.wait();
      has_begun.post();
      studio.wrong_results += mix.play() ? 0 : 1;
      has_ended.post();
    }
  }};
  for (int count = 0; count < stops; ++count) {
    may_begin.post();
    has_begun.wait();
    std::this_thread::sleep_for(std::chrono::microseconds{7 * count});
    stop_soon(ordinary);
    has_ended.wait();
    may_go_on.post();
  }
  EXPECT_EQ(studio.wrong_results, 0);
}

}  // namespace
}  // namespace takt::test
