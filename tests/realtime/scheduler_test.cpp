// What a real-time scheduler promises on every OS.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <atomic>
#include <chrono>
#include <deque>
#include <memory_resource>
#include <takt/takt.hpp>
#include <thread>
#include <vector>

#include "realtime/studio.hpp"
#include "support/fixture.hpp"
#include "support/misuse.hpp"

namespace takt::test {
namespace {

class RealtimeTest : public ConfigTest {
 protected:
  Config realtime() {
    Config settings = config();
    settings.worker_priority = ThreadPriority::realtime;
    return settings;
  }
};

TAKT_SUITE(Realtime, RealtimeTest, 0, 2);
TAKT_SUITE(RealtimeWorkers, RealtimeTest, 1, 2);

/// Holds the next thread that allocates, and with it the scheduler's lock on its memory.
class TrappingResource final : public std::pmr::memory_resource {
 public:
  std::atomic<bool> is_armed = false;
  Gate trap;

 private:
  void* do_allocate(std::size_t bytes, std::size_t alignment) override {
    if (is_armed.exchange(false)) trap.wait();
    return std::pmr::new_delete_resource()->allocate(bytes, alignment);
  }
  void do_deallocate(void* block, std::size_t bytes, std::size_t alignment) override {
    std::pmr::new_delete_resource()->deallocate(block, bytes, alignment);
  }
  [[nodiscard]] bool do_is_equal(const memory_resource& other) const noexcept override {
    return this == &other;
  }
};

TEST_P(Realtime, CallbacksBeginAndGoOnWhileAnEditorIsStuckInTheMemoryResource) {
  TrappingResource resource;
  Studio studio{workers(), &resource};
  resource.is_armed = true;
  // As its first call, it also holds the lock on the table of threads.
  const std::jthread editor{[&studio] { const Frame frame{studio.dsp}; }};
  resource.trap.await_arrivals();
  Driver driver;
  for (int count = 0; count < 20; ++count) driver.call([&studio] { studio.callback(); });
  resource.trap.open();
  studio.game.attach();
  studio.meter.attach();
  studio.pump();
  EXPECT_EQ(studio.posts_served, 20 * Studio::posts_per_callback);
  EXPECT_EQ(studio.wrong_results, 0);
}

TEST_P(Realtime, AnAttachedThreadIsListedUntilItEnds) {
  Scheduler dsp{realtime()};
  NamedThread audio{dsp, "Audio"};
  const auto is_audio = testing::AllOf(testing::Field(&ThreadInfo::name, "Audio"),
                                       testing::Field(&ThreadInfo::os_id, testing::Ne(0U)));
  {
    Driver driver;
    driver.call([&audio] { audio.attach(); });
    EXPECT_THAT(dsp.threads(), testing::Contains(is_audio));
    TAKT_EXPECT_MISUSE(audio.attach(), "already attached");
  }
  EXPECT_THAT(dsp.threads(), testing::Not(testing::Contains(is_audio)));
}

TEST_P(Realtime, PostsToAServerThatFallsBehindAreAllKeptInOrder) {
  constexpr int posts = 20'000;
  Scheduler ordinary{{.workers = 0}};
  NamedThread game{ordinary, "Game"};
  game.attach();
  Scheduler dsp{realtime()};
  NamedThread audio{dsp, "Audio"};
  int next = 0;
  std::jthread{[&] {
    audio.attach();
    for (int post = 0; post < posts; ++post)
      game.post([&next, post] { next += next == post ? 1 : 0; });
  }}.join();
  game.pump();
  EXPECT_EQ(next, posts);
}

TEST_P(Realtime, AnyNumberOfFramesMayBeOpenAndAllAreCounted) {
  Scheduler dsp{realtime()};
  std::deque<Frame> frames;
  for (int count = 0; count < 100; ++count) frames.emplace_back(dsp);
  EXPECT_EQ(dsp.launch([] { return 7; }).get(), 7);
  frames.clear();
  EXPECT_EQ(dsp.stats().frames.times.at(0).count, 100U);
}

TEST_P(Realtime, PrepareFindsACycleAndAChangeUndoesIt) {
  Scheduler dsp{realtime()};
  Graph graph{dsp};
  int runs = 0;
  const Graph::Node first = graph.add({.name = "first"}, [&runs] { ++runs; });
  graph.prepare();
  graph.prepare();
  EXPECT_EQ(runs, 0);
  const Graph::Node second = graph.add({.name = "second"}, [&runs] { runs *= 10; });
  graph.connect(first, second);
  graph.launch().wait();
  EXPECT_EQ(runs, 10);

  const Event go{dsp};
  const Task<> run = graph.launch(after(go));
  TAKT_EXPECT_MISUSE(graph.prepare(), "cannot prepare a graph that is still running");
  go.trigger();
  run.wait();
  graph.connect(second, first);  // NOLINT(*-suspicious-call-argument): it makes the cycle
  TAKT_EXPECT_MISUSE(graph.prepare(), "cycle");
}

TEST_P(RealtimeWorkers, AWorkerThatWaitsForAnEventStillLeavesItsPlace) {
  Scheduler dsp{realtime()};
  const Event go{dsp};
  Counter waiting;
  Counter released;
  for (int count = 0; count < workers(); ++count) {
    dsp.post([&] {
      waiting.add();
      go.wait();
      released.add();
    });
  }
  waiting.await(workers());
  dsp.post([go] { go.trigger(); });
  released.await(workers());
  dsp.shutdown();
  EXPECT_EQ(go.status(), Status::done);
}

TEST_P(RealtimeWorkers, AWaitThatHangsIsInTheWatchdogsReport) {
  Config settings = realtime();
  settings.watchdog = std::chrono::milliseconds{1};
  Scheduler dsp{settings};
  NamedThread audio{dsp, "Audio"};
  const Event never{dsp, {.name = "the sample"}};
  const std::jthread driver{[&] {
    audio.attach();
    never.wait();
  }};
  await([this] { return log.count(LogLevel::warning, "the sample") != 0; });
  never.trigger();
  EXPECT_THAT(log.text(), testing::HasSubstr("Audio"));
}

}  // namespace
}  // namespace takt::test
