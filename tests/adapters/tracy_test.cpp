// What Tracy's real client sends to a viewer about a scheduler.

#include <gmock/gmock.h>

#include <algorithm>
#include <optional>
#include <set>
#include <source_location>
#include <string>
#include <takt/adapters/tracy.hpp>
#include <takt/takt.hpp>
#include <thread>
#include <vector>

#include "adapters/tracy_viewer.hpp"
#include "support/fixture.hpp"
#include "support/gate.hpp"

namespace takt::test {
namespace {

using testing::ElementsAre;

class TracyTest : public ConfigTest {
 protected:
  /// The scheduler is destroyed before the capture is read.
  TracyCapture capture(const std::function<void(Scheduler&)>& play) {
    return capture_with_tracy([&] {
      Config settings = config();
      settings.observer = tracy_observer();
      Scheduler scheduler{settings};
      play(scheduler);
    });
  }
};

TAKT_SUITE(Tracy, TracyTest, 0, 2);
TAKT_SUITE(TracyWithWorkers, TracyTest, 2, 2);
TAKT_SUITE(TracyWithNoWorkers, TracyTest, 0, 0);

void nothing() {}

/// The only zone that has this name.
TracyZone zone_named(const TracyCapture& capture, const std::string& name) {
  EXPECT_EQ(std::ranges::count(capture.zones, name, &TracyZone::name), 1) << name;
  const auto found = std::ranges::find(capture.zones, name, &TracyZone::name);
  return found != capture.zones.end() ? *found : TracyZone{};
}

void nest(Scheduler& scheduler, int depth) {
  if (depth > 0) scheduler.launch({.name = "deep"}, [&] { nest(scheduler, depth - 1); }).wait();
}

TEST_P(TracyWithWorkers, AZoneIsOnAThreadWithItsWholeName) {
  const TracyCapture seen = capture([](Scheduler& scheduler) {
    // The OS keeps 15 bytes of a name, and nothing once the thread has ended.
    NamedThread render{scheduler, "The thread that renders"};
    render.start();
    render.launch({.name = "draw"}, nothing).wait();
    Counter ran;
    const Task<> cull = scheduler.launch({.name = "cull"}, [&] { ran.add(); });
    ran.await(1);
    cull.wait();
  });
  EXPECT_EQ(zone_named(seen, "draw").thread, "The thread that renders");
  EXPECT_THAT(zone_named(seen, "cull").thread, testing::StartsWith("takt-worker-"));
}

TEST_P(Tracy, ATaskWithNoNameHasTheLocationOfItsLaunch) {
  std::source_location here;
  const TracyCapture seen = capture([&](Scheduler& scheduler) {
    here = std::source_location::current();
    scheduler.post(nothing);
  });
  const TracyZone zone = zone_named(seen, "");
  EXPECT_EQ(zone.file, here.file_name());
  EXPECT_EQ(zone.function, here.function_name());
  EXPECT_EQ(zone.line, here.line() + 1);
}

TEST_P(TracyWithNoWorkers, WaitsTasksAndLoopsNest) {
  const TracyCapture seen = capture([](Scheduler& scheduler) {
    const Task<> step = scheduler.launch({.name = "step"}, [&] {
      parallel_for(scheduler, {.name = "move"}, 10, [](std::size_t) {});
    });
    scheduler.launch({.name = "draw"}, after(step), nothing).wait();
  });
  EXPECT_EQ(zone_named(seen, "wait: draw").parent, "");
  EXPECT_EQ(zone_named(seen, "step").parent, "wait: draw");
  EXPECT_EQ(zone_named(seen, "move").parent, "step");
}

TEST_P(Tracy, ANameNeedLastOnlyAsLongAsItsTaskOrFrame) {
  const TracyCapture seen = capture([](Scheduler& scheduler) {
    std::string name;
    for (const char* text : {"first", "later", "first"}) {
      name = text;
      const Frame frame{scheduler, {.name = name.c_str()}};
      scheduler.launch({.name = name.c_str()}, nothing).wait();
    }
    name = "wrong";
  });
  EXPECT_EQ(std::ranges::count(seen.zones, "first", &TracyZone::name), 2);
  EXPECT_EQ(std::ranges::count(seen.zones, "later", &TracyZone::name), 1);
  EXPECT_THAT(seen.frames, ElementsAre("first", "later", "first"));
  EXPECT_EQ(seen.frame_sets, 2U);
}

TEST_P(Tracy, FramesMayOverlapAndEndOnAnotherThread) {
  const TracyCapture seen = capture([](Scheduler& scheduler) {
    std::optional<Frame> first;
    scheduler.launch({.name = "open"}, [&] { first.emplace(scheduler); }).wait();
    const Frame second{scheduler};
    std::thread{[&] { first.reset(); }}.join();
  });
  EXPECT_THAT(seen.frames, ElementsAre("", ""));
  EXPECT_EQ(zone_named(seen, "open").function, "task");
}

TEST_P(TracyWithNoWorkers, ANameThatIsTooLongForTracyIsCut) {
  const std::string name(100'000, 'x');
  const TracyCapture seen = capture([&](Scheduler& scheduler) {
    scheduler.launch({.name = name.c_str()}, after(scheduler.launch(nothing)), nothing).wait();
  });
  EXPECT_EQ(zone_named(seen, name.substr(0, 1024)).parent, "wait: " + name.substr(0, 1024));
}

TEST_P(TracyWithNoWorkers, ZonesThatAreTooDeepAreLeftOutAndTheRestStillEnd) {
  const TracyCapture seen = capture([](Scheduler& scheduler) {
    nest(scheduler, 300);
    scheduler.launch({.name = "afterwards"}, nothing).wait();
  });
  EXPECT_GE(std::ranges::count(seen.zones, "deep", &TracyZone::name), 128);
  EXPECT_EQ(zone_named(seen, "afterwards").function, "task");
}

// It has an observer of its own, whose quotas it uses up.
TEST_P(TracyWithNoWorkers, EndlessNewNamesStayWithinTracysLimits) {
  constexpr std::size_t tiles = 40'000;
  detail::TracyObserver observer;
  const TracyCapture seen = capture_with_tracy([&] {
    Scheduler scheduler{{.workers = 0, .observer = &observer}};
    for (std::size_t tile = 0; tile < tiles; ++tile) {
      const std::string name = "tile " + std::to_string(tile);
      std::optional<Frame> frame;
      if (tile < 100) frame.emplace(scheduler, FrameOptions{.name = name.c_str()});
      scheduler.launch({.name = name.c_str()}, nothing).wait();
    }
  });
  std::set<std::string> locations;
  std::set<std::string> shown;
  for (const TracyZone& zone : seen.zones) {
    locations.insert(zone.name);
    if (zone.function == "task") shown.insert(zone.name + zone.own_name);
  }
  EXPECT_LT(locations.size(), 10'000U);
  EXPECT_EQ(shown.size(), tiles);
  EXPECT_EQ(seen.frames.size(), 100U);
  EXPECT_EQ(seen.frames.back(), "other frames");
}

}  // namespace
}  // namespace takt::test
