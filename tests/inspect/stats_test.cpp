#include <algorithm>
#include <cstdint>
#include <string_view>

#include "inspect.hpp"

namespace takt::test {
namespace {

class StatsTest : public GameTest {
 protected:
  ThreadStats of(std::string_view name) {
    const std::vector<ThreadStats> threads = scheduler.stats().threads;
    const auto found = std::ranges::find(threads, name, &ThreadStats::name);
    EXPECT_NE(found, threads.end()) << name;
    return found != threads.end() ? *found : ThreadStats{};
  }

  std::uint64_t total(std::uint64_t ThreadStats::* figure) {
    std::uint64_t sum = 0;
    for (const ThreadStats& thread : scheduler.stats().threads) sum += thread.*figure;
    return sum;
  }
};

TAKT_SUITE(Statistics, StatsTest, 0);
TAKT_SUITE(WorkerStatistics, StatsTest, 1);

TEST_P(Statistics, CountEachTaskOnceOnTheThreadThatRanIt) {
  TaskGroup group{scheduler};
  for (int i = 0; i < 100; ++i) group.post(nothing);
  group.wait();
  render.start();
  for (int i = 0; i < 9; ++i) render.post(nothing);
  render.fence().wait();
  EXPECT_EQ(of("Render").tasks, 10U);
  EXPECT_EQ(total(&ThreadStats::tasks), 110U);
}

TEST_P(Statistics, ShowWhatIsQueued) {
  for (int i = 0; i < 5; ++i) game.post(nothing);
  EXPECT_EQ(of("Game").queued, 5U);
  game.pump();
  EXPECT_EQ(of("Game").queued, 0U);
}

TEST_P(Statistics, MeasureTimeOnlyWhenAsked) {
  game.launch([] { work_for(2ms); }).wait();
  EXPECT_EQ(of("Game").busy, 0ns);
  scheduler.set_timing(true);
  game.launch([] { work_for(2ms); }).wait();
  const ThreadStats timed = of("Game");
  EXPECT_GE(timed.busy, nearly_2ms);
  EXPECT_GT(timed.submitting, 0ns);
}

TEST_P(Statistics, TellStalledTimeFromBusyTime) {
  scheduler.set_timing(true);
  render.start();
  const Event event{scheduler};
  const Task<> waiting = render.launch([&] { event.wait(); });
  await([&] { return of("Render").stalled > 0ns; });
  const std::chrono::nanoseconds busy = of("Render").busy;
  work_for(2ms);
  EXPECT_GE(of("Render").stalled, nearly_2ms);
  EXPECT_LT(of("Render").busy, busy + busy / 10 + 100us);
  event.trigger();
  waiting.wait();
}

TEST_P(WorkerStatistics, CountStealsAndWakeUps) {
  scheduler.set_spin(0ms);
  await([&] {
    let_others_run();
    watch(scheduler.launch(nothing));
    return total(&ThreadStats::wake_ups) != 0;
  });
  EXPECT_EQ(total(&ThreadStats::steals), total(&ThreadStats::tasks));
  EXPECT_EQ(of("Game").steals, 0U);
}

TEST_P(Statistics, GiveFramePercentilesByName) {
  for (int i = 0; i < 100; ++i) {
    const Frame frame{scheduler, {.name = "game"}};
    if (i >= 98) work_for(2ms);
  }
  {
    const Frame frame{scheduler, {.name = "audio"}};
  }
  const std::vector<FrameTimes> times = scheduler.stats().frames.times;
  ASSERT_EQ(times.size(), 2U);
  EXPECT_EQ(times[0].name, "audio");
  EXPECT_EQ(times[1].count, 100U);
  EXPECT_LT(times[1].p50, times[1].p99);
  EXPECT_GE(times[1].p99, 2ms);
  EXPECT_LE(times[1].p99, times[1].longest);
}

TEST_P(Statistics, KeepTheLatestFramesOfEachName) {
  {
    const Frame frame{scheduler, {.name = "game"}};
  }
  for (std::size_t i = 0; i < 2 * FrameStats::remembered; ++i) {
    const Frame frame{scheduler, {.name = "audio"}};
  }
  for (const char* const name : {"h", "i", "j", "k", "l", "m", "n", "o"}) {
    const Frame frame{scheduler, {.name = name}};
  }
  const std::vector<FrameTimes> times = scheduler.stats().frames.times;
  ASSERT_EQ(times.size(), 10U);
  EXPECT_EQ(times[0].count, FrameStats::remembered);
  EXPECT_EQ(times[1].name, "game");
  EXPECT_EQ(times[1].count, 1U);
  EXPECT_EQ(times[9].count, 1U);
}

}  // namespace
}  // namespace takt::test
