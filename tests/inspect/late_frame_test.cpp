// Why a frame was late: what was in the way, and the choice of a frame.

#include <string_view>
#include <thread>

#include "inspect.hpp"

namespace takt::test {
namespace {

TAKT_SUITE(InTheWay, RecorderTest, 0, 8);
TAKT_SUITE(InTheWayInThePool, RecorderTest, 1, 8);
TAKT_SUITE(InTheWayOfOneWorker, RecorderTest, 1, 1);
TAKT_SUITE(ChoosingAFrame, GameTest, 0, 0);

// For how long the steps of that name ran while they were in the way.
std::chrono::nanoseconds in_the_way(const std::vector<PathStep>& path, std::string_view name) {
  std::chrono::nanoseconds sum{};
  for (const PathStep& step : path) {
    if (step.in_the_way && step.name == name) sum += step.running;
  }
  return sum;
}

TEST_P(InTheWay, IsTheTaskThatANamedThreadWasStuckIn) {
  Gate gate;
  render.start();
  render.post({.name = "compile pso"}, [&] { gate.wait(); });
  gate.await_arrivals();
  const Task<> draw = render.launch({.name = "draw"}, nothing);
  work_for(2ms);
  gate.open();
  draw.wait();
  EXPECT_GE(in_the_way(recorder.critical_path(draw), "compile pso"), nearly_2ms);
}

TEST_P(InTheWay, IsEachTaskAheadInAQueueAndNoTimeCountsTwice) {
  {
    const Frame frame{scheduler};
    game.post({.name = "compile pso"}, [] { work_for(2ms); });
    game.post({.name = "upload"}, [] { work_for(2ms); });
    game.launch({.name = "draw"}, nothing).wait();
  }
  const std::vector<PathStep> path = recorder.critical_path(WhichFrame::latest);
  EXPECT_THAT(names_of(path), ElementsAre("frame", "draw", "frame"));
  EXPECT_GE(in_the_way(path, "compile pso"), nearly_2ms);
  EXPECT_GE(in_the_way(path, "upload"), nearly_2ms);
  std::chrono::nanoseconds sum{};
  for (const PathStep& step : path) sum += step.blocked + step.ready + step.running;
  EXPECT_LT(sum, scheduler.stats().frames.times.at(0).longest * 3 / 2);
}

// A thread that is preempted between the two commands shows no sign that the second was queued, so
// the test has many tries.
TEST_P(InTheWay, IsTheTaskAheadOfAPostedCommand) {
  bool was_named = false;
  for (int tries = 0; tries < 100 && !was_named; ++tries) {
    {
      const Frame frame{scheduler};
      const Event drawn{scheduler};
      game.post({.name = "compile pso"}, [] { work_for(2ms); });
      game.post({.name = "draw"}, [drawn] { drawn.trigger(); });
      drawn.wait();
    }
    was_named = in_the_way(recorder.critical_path(WhichFrame::latest), "compile pso") >= nearly_2ms;
  }
  EXPECT_TRUE(was_named);
}

TEST_P(InTheWay, IsTheThreadsOwnCodeBeforeItWaits) {
  const Task<> parent = game.launch({.name = "parent"}, [&] {
    const Task<> child = game.local().launch({.name = "child"}, nothing);
    work_for(2ms);
    child.wait();
  });
  parent.wait();
  EXPECT_GE(in_the_way(recorder.critical_path(parent), "parent"), nearly_2ms);
}

TEST_P(InTheWayInThePool, IsTheTaskAheadInAPipeOnWhicheverThread) {
  for (int round = 0; round < 5; ++round) {
    Gate gate;
    Pipe pipe{scheduler};
    pipe.post({.name = "save"}, [&] {
      gate.wait();
      work_for(2ms);
    });
    gate.await_arrivals();
    // With another priority, the task does not follow at once on the same thread.
    const Task<> load = pipe.launch({.name = "load", .priority = Priority::high}, nothing);
    gate.open();
    load.wait();
    EXPECT_GE(in_the_way(recorder.critical_path(load), "save"), nearly_2ms);
  }
}

TEST_P(InTheWayOfOneWorker, IsWhatKeptThePoolBusy) {
  Gate gate;
  scheduler.post({.name = "bake"}, [&] { gate.wait(); });
  gate.await_arrivals();
  const Task<> cull = scheduler.launch({.name = "cull"}, nothing);
  work_for(2ms);
  gate.open();
  watch(cull);
  EXPECT_GE(in_the_way(recorder.critical_path(cull), "bake"), nearly_2ms);
}

// The caller has no wait to show if it is preempted until the helper ends, so there are many tries.
TEST_P(InTheWayInThePool, IsTheHelperThatAJoinWaitedFor) {
  const std::thread::id caller = here();
  bool was_named = false;
  for (int tries = 0; tries < 100 && !was_named; ++tries) {
    {
      const Frame frame{scheduler};
      std::atomic<bool> is_helped = false;
      join(
          scheduler, [&] { await([&] { return is_helped.load(); }); },
          [&] {
            is_helped = true;
            if (here() != caller) std::this_thread::sleep_for(5ms);
          });
    }
    for (const PathStep& step : recorder.critical_path(WhichFrame::latest))
      was_named |= step.in_the_way && step.thread != "Game" && step.running >= 1ms;
  }
  EXPECT_TRUE(was_named);
}

void run_frame(Scheduler& scheduler, FrameOptions options, const char* task) {
  const Frame frame{scheduler, options};
  scheduler.launch({.name = task}, [] { work_for(10us); }).wait();
}

TEST_P(ChoosingAFrame, GoesByNameAndByLateness) {
  const Recorder recorder{scheduler};
  const auto task_in = [&](WhichFrame which, std::string_view name) {
    const std::vector<std::string> names = names_of(recorder.critical_path(which, name));
    return names.size() > 1 ? names[1] : "none";
  };
  run_frame(scheduler, {.budget = 1us, .name = "game"}, "early miss");
  run_frame(scheduler, {.budget = 1us, .name = "game"}, "miss");
  run_frame(scheduler, {.budget = 1h, .name = "game"}, "hit");
  run_frame(scheduler, {.budget = 1us, .name = "audio"}, "glitch");
  run_frame(scheduler, {.budget = 1h}, "unnamed");
  EXPECT_EQ(task_in(WhichFrame::latest, "game"), "hit");
  EXPECT_EQ(task_in(WhichFrame::latest_late, "game"), "miss");
  EXPECT_EQ(task_in(WhichFrame::latest_late, {}), "glitch");
  EXPECT_EQ(task_in(WhichFrame::slowest, "frame"), "unnamed");
  EXPECT_EQ(task_in(WhichFrame::latest_late, "frame"), "none");
  EXPECT_THAT(recorder.to_svg(WhichFrame::latest, "audio"), HasSubstr("audio on Game"));
}

TEST_P(ChoosingAFrame, FindsOneThatAnotherThreadsFramesHaveOutrun) {
  const Recorder recorder{scheduler, {.events_per_thread = 64}};
  run_frame(scheduler, {.name = "game"}, "physics");
  std::thread{[&] {
    for (int i = 0; i < 100; ++i) run_frame(scheduler, {.name = "audio"}, "mix");
  }}.join();
  EXPECT_THAT(names_of(recorder.critical_path(WhichFrame::latest, "game")),
              ElementsAre("game", "physics", "game"));
}

}  // namespace
}  // namespace takt::test
