#include <deque>
#include <stdexcept>

#include "contract/contract.hpp"
#include "support/misuse.hpp"

namespace takt::test {
namespace {

TAKT_SUITE(Pipes, SchedulerTest, 0);
TAKT_SUITE(PipesOnWorkers, SchedulerTest, 1);
TAKT_SUITE(PipesOnOneWorker, SchedulerTest, 1, 1);
TAKT_SUITE(WidePipes, SchedulerTest, 8);

TEST_P(Pipes, RunInOrderWhateverThePriorityAndTheDestructorWaits) {
  Steps steps;  // no lock: the pipe is one
  {
    Pipe pipe{scheduler};
    for (int i = 0; i < 1000; ++i) {
      const TaskOptions options = every_priority.at(static_cast<std::size_t>(i % 3));
      const auto step = [&steps, i] { steps.push_back(i); };
      i % 2 == 0 ? pipe.post(options, step) : static_cast<void>(pipe.launch(options, step));
    }
  }
  EXPECT_EQ(steps, in_order(1000));
}

TEST_P(Pipes, KeepTheOrderOfEachOfManyPosters) {
  std::array<Steps, 4> steps;
  int total = 0;
  Pipe pipe{scheduler};
  on_foreign_threads(4, [&](int poster) {
    for (int i = 0; i < 300; ++i) {
      const Task<> task = pipe.launch([&, poster, i] {
        steps.at(static_cast<std::size_t>(poster)).push_back(i);
        ++total;
      });
      if (i % 50 == 49) task.wait();
    }
  });
  EXPECT_EQ(total, 1200);
  for (const Steps& own : steps) EXPECT_EQ(own, in_order(300));
}

TEST_P(Pipes, ABlockedDependantHoldsNoPlace) {
  Journal journal;
  Pipe pipe{scheduler};
  const Event event{scheduler};
  const Task<> late = pipe.launch(after(event), journal.step(1));
  pipe.launch(journal.step(0)).wait();
  event.trigger();
  late.wait();
  EXPECT_EQ(journal.steps(), in_order(2));
}

TEST_P(Pipes, APlaceIsFreedWhenTheBodyReturns) {
  Pipe pipe{scheduler};
  const Event child{scheduler};
  const Task<> parent = pipe.launch([&] { this_task::complete_after(child); });
  EXPECT_EQ(pipe.launch(nothing).wait(), Status::done);
  EXPECT_EQ(parent.status(), Status::pending);
  child.trigger();
  EXPECT_EQ(parent.wait(), Status::done);
}

TEST_P(Pipes, AWaitRunsEarlierTasksButNeverLaterOnes) {
  const BusyWorkers busy{scheduler};
  for (const int width : {1, 4}) {
    Journal journal;
    Pipe pipe{scheduler, {.width = width}};
    for (int i = 0; i < 5; ++i) pipe.post(background, journal.step(i));
    const Task<> awaited = pipe.launch(journal.step(5));
    pipe.post(high, journal.step(6));
    awaited.wait();
    EXPECT_EQ(journal.steps(), in_order(6));
  }
}

TEST_P(Pipes, ACancelledTaskIsPassedOver) {
  const BusyWorkers busy{scheduler};
  Pipe pipe{scheduler};
  pipe.launch(must_not_run).cancel();
  EXPECT_EQ(pipe.launch([] { return 7; }).get(), 7);
}

TEST_P(PipesOnOneWorker, AreCheapEnoughToHaveOneForEachResource) {
  constexpr std::size_t count = 10'000;
  Tally tally{count};
  {
    std::deque<Pipe> pipes;
    const std::size_t before = memory.live_bytes();
    for (std::size_t i = 0; i < count; ++i) pipes.emplace_back(scheduler);
    EXPECT_LT((memory.live_bytes() - before) / count, 1024U);
    for (std::size_t i = 0; i < count; ++i) pipes[i].post([&, i] { tally.visit(i); });
    while (!pipes.empty()) pipes.pop_back();
  }
  EXPECT_TRUE(tally.each_once());
}

TEST_P(PipesOnWorkers, AWaiterTakesOverWhenAPlaceComesFree) {
  const BusyWorkers busy{scheduler};
  Pipe pipe{scheduler};
  Gate gate;
  const Task<> first = pipe.launch([&] { gate.wait(); });
  const auto second = pipe.launch([&] { return gate.is_open(); });
  race({[&] { first.wait(); },
        [&] {
          gate.await_arrivals();
          EXPECT_TRUE(second.get());
        },
        [&] {
          gate.await_arrivals();
          let_others_run();
          gate.open();
        }});
}

TEST_P(PipesOnOneWorker, AWaiterFindsATaskThatIsJustBeingQueued) {
  const BusyWorkers busy{scheduler};
  Pipe pipe{scheduler};
  for (int round = 0; round < 100; ++round) {
    const Event event{scheduler};
    const Task<> task = pipe.launch(after(event), nothing);
    race({[&] { event.trigger(); },
          [&] {
            jitter(round);
            EXPECT_EQ(task.wait(), Status::done);
          }});
  }
}

TEST_P(PipesOnOneWorker, AnUrgentTaskHurriesThoseAheadOfIt) {
  Journal journal;
  Pipe pipe{scheduler};
  BusyWorkers busy{scheduler};
  const Task<> bystander = scheduler.launch(journal.step(2));
  pipe.post(background, journal.step(0));
  pipe.post(high, journal.step(1));
  busy.release();
  watch(bystander);
  EXPECT_EQ(journal.steps(), in_order(3));
}

TEST_P(WidePipes, RunAsManyAsTheWidthAndNoMore) {
  Gate gate;
  Pipe pipe{scheduler, {.width = 4}};
  for (int i = 0; i < 20; ++i) pipe.post([&] { gate.wait(); });
  gate.await_arrivals(4);
  EXPECT_EQ(watch(scheduler.launch(let_others_run)), Status::done);
  EXPECT_EQ(gate.arrivals(), 4);
  gate.open();
  gate.await_arrivals(20);
}

TAKT_SUITE(PipeMisuse, SchedulerTest, 0, 1);

TEST_P(PipeMisuse, AWidthBelowOneIsRefused) {
  TAKT_EXPECT_MISUSE(Pipe(scheduler, {.width = 0}), "width is 0");
}

#if defined(__cpp_exceptions)
TEST_P(PipeMisuse, WaitingInsideForALaterTaskNamesThePipe) {
  Pipe pipe{scheduler, {.name = "save"}};
  const Task<> outer = pipe.launch([&] { pipe.launch(nothing).wait(); });
  TAKT_EXPECT_MISUSE(outer.get(), "pipe \"save\"");
}

TAKT_SUITE(PipeFailure, ConfigTest, 0);

TEST_P(PipeFailure, DoesNotStopThePipe) {
  std::atomic<int> errors = 0;
  Config settings = config();
  settings.on_error = [&](const std::exception_ptr&) { ++errors; };
  Scheduler scheduler{settings};
  Pipe pipe{scheduler};
  const auto explode = [] { throw std::range_error{"boom"}; };
  pipe.post(explode);
  const Task<> failed = pipe.launch(explode);
  EXPECT_EQ(pipe.launch(nothing).wait(), Status::done);
  EXPECT_EQ(failed.wait(), Status::failed);
  EXPECT_EQ(errors, 1);
}
#endif

}  // namespace
}  // namespace takt::test
