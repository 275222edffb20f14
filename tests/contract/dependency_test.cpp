// Prerequisites, events, `when_all`, `when_any` and `complete_after`.

#include <list>
#include <optional>
#include <random>
#include <ranges>
#include <stdexcept>

#include "contract.hpp"

namespace takt::test {
namespace {

TAKT_SUITE(After, SchedulerTest, 0);
TAKT_SUITE(Events, SchedulerTest, 0);
TAKT_SUITE(When, SchedulerTest, 0);
TAKT_SUITE(CompleteAfter, SchedulerTest, 0);

TEST_P(After, ATaskStartsOnlyWhenEveryPrerequisiteHasEnded) {
  for (const std::size_t count : {1U, 2U, 3U, 9U, 300U}) {
    std::vector<Event> events;
    events.reserve(count);
    for (std::size_t i = 0; i < count; ++i) events.emplace_back(scheduler);
    const Task<> task = scheduler.launch(after(events), nothing);
    for (std::size_t i = 1; i < count; ++i) events[i].trigger();
    EXPECT_EQ(task.wait_for(1ms), Status::pending);
    events[0].trigger();
    EXPECT_EQ(task.wait(), Status::done);
  }
}

TEST_P(After, PrerequisitesMayBeAbsentRepeatedOrEndedAlready) {
  const Task<> ended = scheduler.launch(nothing);
  ended.wait();
  const Event event{scheduler};
  const Task<> repeated = scheduler.launch(after(event, ended, event), nothing);
  EXPECT_EQ(scheduler.launch(after(std::vector<Task<>>{}), nothing).wait(), Status::done);
  EXPECT_EQ(scheduler.launch(after(ended, ended), nothing).wait(), Status::done);
  EXPECT_EQ(repeated.status(), Status::pending);
  event.trigger();
  EXPECT_EQ(repeated.wait(), Status::done);
}

TEST_P(After, ItTakesAnyRangeAndOwnsTemporaries) {
  std::atomic<int> ran = 0;
  const auto count = [&] { return scheduler.launch([&] { return ++ran; }); };
  const auto seen = [&] { return ran.load(); };
  const std::list<Task<int>> list{count(), count()};
  EXPECT_EQ(scheduler.launch(after(list), seen).get(), 2);
  const auto temporaries = after(count(), count());
  EXPECT_EQ(scheduler.launch(temporaries, seen).get(), 4);
  const auto temporary_range = after(std::array{count(), count()});
  EXPECT_EQ(scheduler.launch(temporary_range, seen).get(), 6);
}

#if defined(__cpp_exceptions)
TEST_P(After, ARangeThatThrowsLaunchesNothing) {
  const std::vector<Task<>> tasks(4);
  for (std::size_t bad = 0; bad < tasks.size(); ++bad) {
    const auto look_up = [&](std::size_t at) -> const Task<>& {
      return tasks.at(at == bad ? tasks.size() : at);
    };
    const auto range = std::views::iota(0U, 4U) | std::views::transform(look_up);
    EXPECT_THROW(scheduler.launch(after(range), [] { ADD_FAILURE(); }), std::out_of_range);
  }
}
#endif

TEST_P(After, ARandomGraphAcrossThreadsRunsInDependencyOrder) {
  NamedThread game{scheduler, "Game"};
  NamedThread render{scheduler, "Render"};
  game.attach();
  render.start();
  const std::array<Executor*, 6> executors{&scheduler, &scheduler, &scheduler,
                                           &game,      &render,    &render.local()};
  constexpr std::size_t count = 3000;
  std::minstd_rand random{static_cast<unsigned>(workers()) + 1};
  std::vector<int> depth(count);
  std::vector<int> expected(count);
  std::vector<Task<>> tasks(count);
  for (std::size_t i = 1; i < count; ++i) {
    const std::size_t a = random() % i;
    const std::size_t b = i - 1 - random() % std::min<std::size_t>(i, 8);
    expected[i] = 1 + std::max(expected[a], expected[b]);
    tasks[i] = executors.at(random() % 6)
                   ->launch(every_priority.at(random() % 3), after(tasks[a], tasks[b]),
                            [&depth, i, a, b] { depth[i] = 1 + std::max(depth[a], depth[b]); });
  }
  EXPECT_EQ(when_all(scheduler, tasks).wait(), Status::done);
  EXPECT_EQ(depth, expected);
}

TEST_P(After, AnEndedTaskLetsGoOfItsPrerequisites) {
  Lifetime result;
  const Task<> last =
      scheduler.launch(after(scheduler.launch([&] { return result.token(); })), nothing);
  last.wait();
  await([&] { return result.alive() == 0; });
  EXPECT_EQ(last.status(), Status::done);
}

TEST_P(Events, ATriggerEndsItOnceAndForAll) {
  const Event event{scheduler};
  EXPECT_EQ(event.status(), Status::pending);
  event.trigger();
  EXPECT_EQ(event.status(), Status::done);
  event.trigger();
  event.cancel();
  EXPECT_EQ(event.wait(), Status::done);
}

TEST_P(Events, ACancelledOneCannotBeTriggered) {
  const Event event{scheduler};
  event.cancel();
  event.trigger();
  EXPECT_EQ(event.status(), Status::cancelled);
}

TEST_P(Events, ATriggerNeverRunsADependantInsideTheCall) {
  const BusyWorkers busy{scheduler};
  const Event event{scheduler};
  const Task<> dependant = scheduler.launch(after(event), nothing);
  event.trigger();
  EXPECT_EQ(dependant.status(), Status::pending);
}

TEST_P(Events, DroppingTheLastCopyCancelsItsDependants) {
  std::optional<Event> first{std::in_place, scheduler};
  std::optional<Event> second = first;
  const Task<> as_task = *first;
  const Task<> dependant = scheduler.launch(after(as_task), must_not_run);
  first.reset();
  EXPECT_EQ(as_task.status(), Status::pending);
  second.reset();
  EXPECT_EQ(as_task.status(), Status::cancelled);
  EXPECT_EQ(dependant.wait(), Status::cancelled);
}

TEST_P(Events, MovingKeepsItAndAssigningOverItDropsIt) {
  Event event{scheduler};
  const Task<> original = event;
  Event moved{std::move(event)};
  EXPECT_EQ(original.status(), Status::pending);
  moved = Event{scheduler};
  EXPECT_EQ(original.status(), Status::cancelled);
  EXPECT_EQ(moved.status(), Status::pending);
  const Task<> converted = Event{scheduler};
  EXPECT_EQ(converted.status(), Status::cancelled);
}

TEST_P(Events, TriggersRacingWithLaunchesLoseNoDependant) {
  constexpr std::size_t count = 2000;
  std::vector<Event> events;
  events.reserve(count);
  for (std::size_t i = 0; i < count; ++i) events.emplace_back(scheduler);
  Tally tally{count};
  std::atomic<std::size_t> launching = 0;
  const auto trigger = [&] {
    for (std::size_t i = 0; i < count; ++i) {
      await([&] { return launching >= i; });
      events[i].trigger();
    }
  };
  race({trigger, trigger, [&] {
          for (std::size_t i = 0; i < count; ++i) {
            launching = i;
            jitter(static_cast<int>(i));
            scheduler.post(after(events[i]), [&tally, i] { tally.visit(i); });
          }
        }});
  scheduler.shutdown();
  EXPECT_TRUE(tally.each_once());
}

TEST_P(When, AllEndsWithTheLastAndNeedsNoThread) {
  const BusyWorkers busy{scheduler};
  const Event a{scheduler};
  const Event b{scheduler};
  const Task<> all = when_all(scheduler, a, b);
  a.trigger();
  EXPECT_EQ(all.status(), Status::pending);
  b.trigger();
  EXPECT_EQ(watch(all), Status::done);
  EXPECT_EQ(when_all(scheduler).wait(), Status::done);
}

TEST_P(When, AllIsCancelledIfOneIs) {
  const Event kept{scheduler};
  const Task<> all = when_all(scheduler, Event{scheduler}, kept);
  EXPECT_EQ(all.status(), Status::pending);
  kept.trigger();
  EXPECT_EQ(all.wait(), Status::cancelled);
}

TEST_P(When, AnyGivesTheIndexOfTheFirstToEndAndTheOthersGoOn) {
  const std::vector events{Event{scheduler}, Event{scheduler}, Event{scheduler}};
  const Task<std::size_t> any = when_any(scheduler, events);
  EXPECT_EQ(any.status(), Status::pending);
  events[2].trigger();
  events[0].trigger();
  EXPECT_EQ(any.get(), 2U);
  EXPECT_EQ(events[1].status(), Status::pending);
}

TEST_P(When, AnyCountsACancelledOrEmptyTaskAsEnded) {
  const Event never{scheduler};
  const Event doomed{scheduler};
  const Task<std::size_t> any = when_any(scheduler, never, doomed);
  doomed.cancel();
  EXPECT_EQ(any.get(), 1U);
  EXPECT_EQ(when_any(scheduler, never, never, Task<>{}).get(), 2U);
}

TEST_P(When, AnyNamesATaskThatHasEndedWhenSeveralRace) {
  for (int round = 0; round < 300; ++round) {
    const std::array tasks{scheduler.launch(nothing), scheduler.launch(nothing),
                           scheduler.launch(nothing)};
    EXPECT_EQ(tasks.at(when_any(scheduler, tasks).get()).status(), Status::done);
  }
}

TEST_P(When, AWaitForAnyLeavesTheLosersUnrun) {
  const BusyWorkers busy{scheduler};
  const std::array tasks{scheduler.launch(nothing), scheduler.launch(nothing)};
  const std::size_t first = when_any(scheduler, tasks).get();
  EXPECT_EQ(tasks.at(1 - first).status(), Status::pending);
}

TEST_P(CompleteAfter, WaitersAndDependantsAlsoWaitForEveryChild) {
  const std::vector children{Event{scheduler}, Event{scheduler}, Event{scheduler}};
  const Event returned{scheduler};
  const Task<int> parent = scheduler.launch([&, returned] {
    for (const Event& child : children) this_task::complete_after(child);
    this_task::complete_after({});
    returned.trigger();
    return 7;
  });
  const Task<> dependant = scheduler.launch(after(parent), nothing);
  returned.wait();
  for (const Event& child : children) {
    EXPECT_EQ(dependant.wait_for(1ms), Status::pending);
    EXPECT_EQ(parent.status(), Status::pending);
    child.trigger();
  }
  EXPECT_EQ(dependant.wait(), Status::done);
  EXPECT_EQ(parent.get(), 7);
}

TEST_P(CompleteAfter, ItHoldsNoThread) {
  const Event child{scheduler};
  std::vector<Task<>> parents(300);
  for (Task<>& parent : parents)
    parent = scheduler.launch([&] { this_task::complete_after(child); });
  scheduler.post([child] { child.trigger(); });
  EXPECT_EQ(when_all(scheduler, parents).wait(), Status::done);
}

Task<> launch_tree(Scheduler& scheduler, int depth, std::atomic<int>& leaves) {
  return scheduler.launch([&scheduler, depth, &leaves] {
    if (depth == 0) ++leaves;
    for (int i = 0; depth > 0 && i < 3; ++i) {
      this_task::complete_after(launch_tree(scheduler, depth - 1, leaves));
    }
  });
}

TEST_P(CompleteAfter, ItNests) {
  std::atomic<int> leaves = 0;
  EXPECT_EQ(launch_tree(scheduler, 7, leaves).wait(), Status::done);
  EXPECT_EQ(leaves, 2187);
}

TEST_P(CompleteAfter, ACancelledChildCancelsTheParentAndDestroysItsResult) {
  Lifetime result;
  Task<> parent = scheduler.launch([&] {
    this_task::complete_after(Event{scheduler});
    return result.token();
  });
  EXPECT_EQ(parent.wait(), Status::cancelled);
  parent = {};
  EXPECT_EQ(result.alive(), 0);
}

TEST_P(CompleteAfter, InALoopOrAJoinItMeansTheCallingTask) {
  std::atomic<int> ran = 0;
  const Event start{scheduler};
  const auto adopt = [&] {
    this_task::complete_after(scheduler.launch(after(start), [&] { ++ran; }));
  };
  const Task<> parent = scheduler.launch([&, start] {
    parallel_for(scheduler, {.grain = 1}, 200, [&](std::size_t) { adopt(); });
    join(scheduler, adopt, adopt);
    start.trigger();
  });
  parent.wait();
  EXPECT_EQ(ran, 202);
}

TEST_P(CompleteAfter, ItWorksInPostedTasksAndKeepsAGroupOpen) {
  NamedThread game{scheduler, "Game"};
  game.attach();
  const Task<> child = game.launch(nothing);
  game.post([&] { this_task::complete_after(child); });
  scheduler.post([child] { this_task::complete_after(child); });
  TaskGroup group{scheduler};
  group.post([&] { this_task::complete_after(child); });
  EXPECT_EQ(group.wait(), Status::done);
  EXPECT_EQ(child.status(), Status::done);
  game.fence().wait();
}

}  // namespace
}  // namespace takt::test
