#include "inspect.hpp"

namespace takt::test {
namespace {

TAKT_SUITE(CriticalPath, RecorderTest, 0);

TEST_P(CriticalPath, FollowsThePrerequisiteThatEndedLast) {
  const Task<> input = scheduler.launch({.name = "input"}, nothing);
  const Task<> quick = scheduler.launch({.name = "quick"}, after(input), nothing);
  const Task<> slow = scheduler.launch({.name = "slow"}, after(input), [&] {
    watch(quick);
    work_for(2ms);
  });
  const Task<> draw = render.launch({.name = "draw"}, after(slow, quick), nothing);
  quick.wait();
  draw.wait();
  const std::vector<PathStep> path = chain_of(recorder.critical_path(draw));
  ASSERT_THAT(names_of(path), ElementsAre("input", "slow", "draw"));
  EXPECT_GE(path[1].running, nearly_2ms);
  EXPECT_EQ(path[2].thread, "Game");
}

TEST_P(CriticalPath, TellsTimeReadyFromTimeRunning) {
  const auto before = std::chrono::steady_clock::now();
  const Task<> task = game.launch({.name = "unserved"}, nothing);
  work_for(2ms);
  task.wait();
  const auto whole = std::chrono::steady_clock::now() - before;
  const std::vector<PathStep> path = recorder.critical_path(task);
  ASSERT_EQ(path.size(), 1U);
  EXPECT_GE(path[0].ready, nearly_2ms);
  EXPECT_LT(path[0].running, whole - 1ms);
}

TEST_P(CriticalPath, CountsTimersAndEventsAsBlocked) {
  const Event gate{scheduler};
  const Task<> gated = scheduler.launch({.name = "gated"}, after(gate), nothing);
  work_for(2ms);
  gate.trigger();
  const Task<> timed = scheduler.launch({.name = "timed"}, after(delay(scheduler, 3ms)), nothing);
  when_all(scheduler, gated, timed).wait();
  ASSERT_THAT(names_of(recorder.critical_path(gated)), ElementsAre("gated"));
  EXPECT_GE(chain_of(recorder.critical_path(gated))[0].blocked, nearly_2ms);
  ASSERT_THAT(names_of(recorder.critical_path(timed)), ElementsAre("delay", "timed"));
  EXPECT_GT(recorder.critical_path(timed)[0].blocked, 0ns);
}

TEST_P(CriticalPath, GoesThroughAnEventToTheTaskThatTriggeredIt) {
  const Event loaded{scheduler, {.name = "loaded"}};
  const Task<> use = scheduler.launch({.name = "use"}, after(loaded), nothing);
  scheduler.post({.name = "load"}, [loaded] { loaded.trigger(); });
  use.wait();
  EXPECT_THAT(names_of(recorder.critical_path(use)), ElementsAre("load", "loaded", "use"));
}

TEST_P(CriticalPath, GoesThroughChildrenAndWaits) {
  const Task<> parent = game.launch({.name = "parent"}, [&] {
    game.local().launch({.name = "awaited"}, nothing).wait();
    this_task::complete_after(game.launch({.name = "child"}, nothing));
  });
  parent.wait();
  EXPECT_THAT(names_of(recorder.critical_path(parent)),
              ElementsAre("parent", "awaited", "parent", "child"));
}

TEST_P(CriticalPath, TakesTheFirstOfAnyAndTheLastOfAll) {
  const Task<> first = game.launch({.name = "first"}, nothing);
  const Task<> second = game.launch({.name = "second"}, nothing);
  const Task<> any = when_any(scheduler, second, first);
  const Task<> all = when_all(scheduler, second, first);
  all.wait();
  EXPECT_THAT(names_of(recorder.critical_path(any)), ElementsAre("first"));
  EXPECT_THAT(names_of(recorder.critical_path(all)), ElementsAre("second"));
}

TEST_P(CriticalPath, GoesThroughEachRunOfAGraph) {
  Graph graph{scheduler};
  const Graph::Node input = graph.add({.name = "input"}, nothing);
  const Graph::Node steer = graph.add_for({.name = "steer"}, 1000, [](Chunk) {});
  const Graph::Node draw = graph.add_on(render, {.name = "draw"}, nothing);
  const Graph::Node last = graph.add({.name = "last"}, nothing);
  graph.connect(input, steer);
  graph.connect(steer, draw);
  graph.connect(input, last);
  graph.connect(draw, last);
  for (int round = 0; round < 3; ++round) {
    const Task<> run = graph.launch(after(scheduler.launch({.name = "before"}, nothing)));
    run.wait();
    EXPECT_THAT(names_of(recorder.critical_path(run)),
                ElementsAre("before", "input", "steer", "draw", "last"));
  }
}

// Its steps share a thread. On two, the earlier one might be the last to end, and so end the path.
Task<> load_in_steps(Scheduler& /*scheduler*/, NamedThread& game) {
  co_await game.launch({.name = "read"}, nothing);
  co_await resume_on(game, {.name = "decode"});
}

TEST_P(CriticalPath, GoesThroughACoroutine) {
  const Task<> load = load_in_steps(scheduler, game);
  load.wait();
  EXPECT_THAT(names_of(recorder.critical_path(load)),
              ElementsAre("read", testing::StartsWith("critical_path_test.cpp:"), "decode"));
}

TEST_P(CriticalPath, NamesAnUnnamedTaskByItsLaunch) {
  const Task<> task = scheduler.launch(nothing);
  const std::string site = "critical_path_test.cpp:" + std::to_string(__LINE__ - 1);
  task.wait();
  EXPECT_THAT(names_of(recorder.critical_path(task)), ElementsAre(site));
}

TEST_P(CriticalPath, EndsInACancelledTaskAndIsEmptyForAPendingOne) {
  const Event never{scheduler, {.name = "never"}};
  const Task<> task = scheduler.launch({.name = "behind"}, after(never), must_not_run);
  EXPECT_THAT(recorder.critical_path(task), IsEmpty());
  EXPECT_THAT(recorder.critical_path(Task<>{}), IsEmpty());
  never.cancel();
  EXPECT_THAT(names_of(recorder.critical_path(task)), ElementsAre("never", "behind"));
}

TEST_P(CriticalPath, DoesNotBlameWhatEndedAfterACancelledTask) {
  const Task<> slow = game.launch({.name = "slow"}, nothing);
  const Task<> task = scheduler.launch({.name = "cancelled"}, after(slow), must_not_run);
  task.cancel();
  slow.wait();
  EXPECT_THAT(names_of(recorder.critical_path(task)), ElementsAre("cancelled"));
}

TEST_P(CriticalPath, SeesTheEndOfAnEventWhoseWaitHadTimedOut) {
  const Event event{scheduler, {.name = "late"}};
  event.wait_for(1us);
  event.trigger();
  EXPECT_THAT(names_of(recorder.critical_path(event)), ElementsAre("late"));
}

TEST_P(CriticalPath, IsNotMisledByMemoryThatOtherTasksHaveUsed) {
  Task<> last;
  for (int i = 0; i < 500; ++i) {
    const bool is_last = i == 499;
    const Task<> first = scheduler.launch({.name = is_last ? "first" : "old"}, nothing);
    last = scheduler.launch({.name = is_last ? "last" : "old"}, after(first), nothing);
    last.wait();
  }
  EXPECT_THAT(names_of(recorder.critical_path(last)), ElementsAre("first", "last"));
}

TEST_P(CriticalPath, OfAFrameAccountsForAllOfItsTime) {
  EXPECT_THAT(recorder.critical_path(WhichFrame::slowest), IsEmpty());
  {
    const Frame frame{scheduler, {.name = "tick"}};
    work_for(2ms);
    const Task<> a = game.launch({.name = "a"}, [] { work_for(2ms); });
    game.launch({.name = "b"}, after(a), nothing).wait();
  }
  const std::vector<PathStep> path = recorder.critical_path(WhichFrame::slowest);
  ASSERT_THAT(names_of(path), ElementsAre("tick", "a", "b", "tick"));
  EXPECT_GE(path[0].running, nearly_2ms);
  std::chrono::nanoseconds sum{};
  for (const PathStep& step : path) sum += step.blocked + step.ready + step.running;
  EXPECT_GE(sum, 2 * nearly_2ms);
  EXPECT_LE(sum, 2 * scheduler.stats().frames.times.at(0).longest);

  {
    const Frame frame{scheduler, {.name = "next"}};
  }
  EXPECT_THAT(names_of(recorder.critical_path(WhichFrame::latest)), ElementsAre("next"));
}

TEST_P(CriticalPath, OfAFrameGoesThroughAGroup) {
  {
    const Frame frame{scheduler};
    TaskGroup group{scheduler};
    group.post({.name = "member"}, [&] { game.fence().wait(); });
    if (workers() != 0) await([&] { return scheduler.explain_waits().starts_with("takt-"); });
    group.wait();
  }
  EXPECT_THAT(names_of(recorder.critical_path(WhichFrame::latest)),
              ElementsAre("frame", "member", "fence", "member", "frame"));
}

}  // namespace
}  // namespace takt::test
