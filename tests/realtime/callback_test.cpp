// The calls that are safe in a callback, from the first callback on. Any build checks that they
// take no task memory. Under RealtimeSanitizer, any allocation, mutex or system call in them is
// fatal.

#include <gtest/gtest.h>

#include <array>
#include <atomic>
#include <chrono>
#include <mutex>
#include <takt/takt.hpp>
#include <thread>

#include "realtime/studio.hpp"
#include "support/fixture.hpp"

namespace takt::test {
namespace {

class CallbackTest : public testing::TestWithParam<int> {
 protected:
  CallbackTest() {
    studio.game.attach();
    studio.meter.attach();
  }
  ~CallbackTest() override { EXPECT_EQ(studio.wrong_results, 0); }

  void expect_no_allocation(Driver& thread, const std::function<void()>& callback) {
    const auto allocations = [this] {
      return studio.memory.allocations() + studio.game_memory.allocations();
    };
    const std::size_t before = allocations();
    thread.call(callback);
    EXPECT_EQ(allocations(), before);
  }

  void play(Driver& thread, int callbacks) {
    for (int count = 0; count < callbacks; ++count) {
      expect_no_allocation(thread, [this] { studio.callback(); });
      studio.pump();
    }
    EXPECT_EQ(studio.posts_served, studio.callbacks * Studio::posts_per_callback);
  }

  Studio studio{GetParam()};
  Driver driver;
};

TAKT_SUITE(Callbacks, CallbackTest, 0, 8);

TEST_P(Callbacks, AreSafeFromTheFirst) {
  studio.check_workers();
  play(driver, 200);
  EXPECT_EQ(studio.dsp.stats().frames.count, 200U);
}

TEST_P(Callbacks, AreSafeOnTheThreadThatADriverStartsNext) {
  for (int restart = 0; restart < 3; ++restart) {
    Driver another;
    play(another, 2);
  }
}

TEST_P(Callbacks, AreSafeOnAnotherThreadOnceTheFirstHasDetached) {
  Gate detached;
  Gate may_end;
  std::jthread first{[&] {
    studio.audio.attach();
    studio.audio.detach();
    detached.open();
    may_end.wait();
  }};
  detached.wait();
  play(driver, 2);
  may_end.open();
}

TEST_P(Callbacks, AreSafeForANewGraphOfAnySize) {
  studio.check_workers();
  play(driver, 1);
  for (const std::size_t width : {1U, 100U, 10'000U}) {
    Mix mix{studio.dsp, 2, width};
    bool is_right = false;
    for (int run = 0; run < 4; ++run) expect_no_allocation(driver, [&] { is_right = mix.play(); });
    EXPECT_TRUE(is_right);
  }
}

TEST_P(Callbacks, AreSafeWithRunsThatOverlapOrNest) {
  std::array graphs{Graph{studio.dsp}, Graph{studio.dsp}};
  std::atomic<int> items = 0;
  const auto launch_loop = [&] { launch_for(studio.dsp, 1, [&](Chunk) { ++items; }).wait(); };
  for (Graph& graph : graphs) {
    graph.add({}, launch_loop);
    graph.prepare();
  }
  play(driver, 1);
  for (int round = 0; round < 300; ++round) {
    expect_no_allocation(driver, [&] {
      for (const Task<>& run : {graphs[0].launch(), graphs[1].launch()}) run.wait();
    });
  }
  for (int node = 0; node < 5000; ++node) graphs[0].add({}, launch_loop);
  graphs[0].prepare();
  expect_no_allocation(driver, [&] { graphs[0].launch().wait(); });
  EXPECT_EQ(items, 2 * 300 + 5001);
}

TEST_P(Callbacks, AreSafeOnceTheirThreadHasLeftAnotherRealTimeScheduler) {
  Scheduler other{{.workers = 0, .worker_priority = ThreadPriority::realtime}};
  NamedThread other_audio{other, "Audio"};
  Gate left;
  std::jthread{[&] {
    studio.audio.attach();
    other_audio.attach();
    other_audio.detach();
    const std::size_t before = studio.game_memory.allocations();
    studio.game.post([&left] { left.open(); });
    EXPECT_EQ(studio.game_memory.allocations(), before);
  }}.join();
  studio.pump();
  EXPECT_TRUE(left.is_open());
}

TEST_P(Callbacks, AreSafeWhileTheyWaitAsleepForAWorker) {
  if (GetParam() == 0) GTEST_SKIP() << "it needs a worker";
  studio.check_workers();
  play(driver, 5);
  for (int round = 0; round < 5; ++round) {
    // The branch that a worker takes outlasts any spinning.
    const auto linger = [] {
      const auto end = std::chrono::steady_clock::now() + std::chrono::milliseconds{1};
      while (std::chrono::steady_clock::now() < end) continue;
    };
    expect_no_allocation(driver, [&] {
      join(studio.dsp, linger, [&] { join(studio.dsp, linger, [&] { linger(), linger(); }); });
    });
  }
}

TEST_P(Callbacks, PostManyChunksOfCommandsToAServerThatSleepsInBetween) {
  NamedThread render{studio.ordinary, "Render"};
  render.start();
  play(driver, 1);
  Counter served;
  constexpr int posts = 200;
  for (int round = 1; round <= 30; ++round) {
    driver.call([&] {
      for (int post = 0; post < posts; ++post) render.post([&served] { served.add(); });
    });
    served.await(round * posts);
  }
  EXPECT_EQ(served.value(), 30 * posts);
}

TEST_P(Callbacks, WakeAServerThatHasLentItsCore) {
  play(driver, 1);
  for (int round = 0; round < 5; ++round) {
    const Event heard{studio.ordinary};
    std::jthread poster{[&] {
      let_others_run();
      driver.call([&] { studio.game.post([&heard] { heard.trigger(); }); });
    }};
    EXPECT_EQ(heard.wait(), Status::done);
  }
}

#if defined(__has_feature)
#if __has_feature(realtime_sanitizer)
TEST(SanitizerDeathTest, NoticesALockInACallback) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  std::mutex mutex;
  EXPECT_DEATH(Driver{}.call([&mutex] { const std::lock_guard lock{mutex}; }),
               "unsafe-library-call");
}
#endif
#endif

}  // namespace
}  // namespace takt::test
