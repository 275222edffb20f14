// Shutdown, and the handles that outlive it.

#include <algorithm>
#include <optional>

#include "contract.hpp"

namespace takt::test {
namespace {

TAKT_SUITE(Shutdown, GameTest, 0);
TAKT_SUITE(ShutdownWithWorkers, GameTest, 1);
TAKT_SUITE(Destruction, ConfigTest, 0);

// Returns, inside a high-priority task, once shutdown has begun: nothing else is more urgent.
void await_shutdown() { await(this_task::should_yield); }

TEST_P(Shutdown, FinishesWorkThatKeepsMovingBetweenThreads) {
  NamedThread audio{scheduler, "Audio"};
  audio.start();
  const std::array<Executor*, 5> stops{&scheduler, &audio, &game, &render.local(), &audio.local()};
  std::size_t hops = 0;
  const std::function<void()> hop = [&] {
    if (++hops < 500) stops.at(hops % 5)->post(std::ref(hop));
  };
  scheduler.post(std::ref(hop));
  scheduler.shutdown();
  EXPECT_EQ(hops, 500U);
}

TEST_P(Shutdown, SparesAnEventThatRunningWorkWillTrigger) {
  const Event event{scheduler};
  const Task<> dependant = scheduler.launch(after(event), nothing);
  scheduler.post(high, [&] {
    await_shutdown();
    const BlockingScope scope;
    let_others_run();
    event.trigger();
  });
  scheduler.shutdown();
  EXPECT_EQ(dependant.status(), Status::done);
}

TEST_P(Shutdown, CancelsWhatCannotRun) {
  NamedThread unserved{scheduler, "Unserved"};
  NamedThread idle{scheduler, "Idle"};
  Gate gate;
  const std::jthread never_pumps{[&] {
    idle.attach();
    gate.wait();
  }};
  gate.await_arrivals();
  const Event never{scheduler};
  Lifetime capture;
  const std::array tasks{scheduler.launch(after(never), must_not_run),
                         game.launch(after(never), must_not_run), unserved.launch(must_not_run),
                         scheduler.launch(after(idle.launch(must_not_run)), must_not_run),
                         scheduler.launch([&] { this_task::complete_after(never); })};
  idle.post([token = capture.token()] { must_not_run(); });
  scheduler.post(after(never), [never, token = capture.token()] { must_not_run(); });
  scheduler.shutdown();
  for (const Task<>& task : tasks) EXPECT_EQ(task.status(), Status::cancelled);
  EXPECT_EQ(capture.alive(), 0);
  gate.open();
}

TEST_P(Shutdown, RunsEarlierBackgroundWorkAndCancelsLater) {
  const Event begun{scheduler};
  const Task<> earlier = scheduler.launch(background, after(begun), nothing);
  Task<> later;
  Task<> later_but_normal;
  scheduler.post(high, [&] {
    await_shutdown();
    begun.trigger();
    later = scheduler.launch(background, must_not_run);
    later_but_normal = scheduler.launch(nothing);
  });
  const std::function<void()> again = [&] { scheduler.post(background, std::ref(again)); };
  again();
  scheduler.shutdown();
  EXPECT_EQ(earlier.status(), Status::done);
  EXPECT_EQ(later.status(), Status::cancelled);
  EXPECT_EQ(later_but_normal.status(), Status::done);
}

TEST_P(Shutdown, ReleasesEveryKindOfWaiter) {
  const Event never{scheduler};
  TaskGroup group{scheduler};
  group.post(after(never), must_not_run);
  std::atomic<int> released = 0;
  const auto wait = [&] { released += never.wait() == Status::cancelled ? 1 : 0; };
  {
    render.start();
    for (Executor* executor : std::array<Executor*, 3>{&scheduler, &render, &game}) {
      executor->post(wait);
    }
    const std::jthread foreign{wait};
    const std::jthread timed{[&] { released += never.wait_for(1h) == Status::cancelled ? 1 : 0; }};
    const std::jthread on_group{[&] { released += group.wait() == Status::cancelled ? 1 : 0; }};
    scheduler.shutdown();
  }
  EXPECT_EQ(released, 6);
}

TEST_P(Shutdown, ReleasesAWaiterThatWaitsAgain) {
  const Task<Status> second_wait = scheduler.launch([&] {
    Event{scheduler}.wait();
    return Event{scheduler}.wait();
  });
  scheduler.shutdown();
  EXPECT_EQ(second_wait.get(), Status::cancelled);
}

TEST_P(Shutdown, EndsEveryRun) {
  NamedThread audio{scheduler, "Audio"};
  std::jthread runner{[&] {
    audio.attach();
    audio.run();
    audio.run();
  }};
  EXPECT_EQ(watch(audio.fence()), Status::done);
  scheduler.shutdown();
  runner.join();
  game.run();
}

TEST_P(Shutdown, ServesGameForARenderTaskThatWaitsForIt) {
  render.start();
  int ran = 0;
  const Task<Status> task = render.launch([&] { return game.launch([&] { ++ran; }).wait(); });
  scheduler.shutdown();
  EXPECT_EQ(task.get(), Status::done);
  EXPECT_EQ(ran, 1);
}

TEST_P(Shutdown, FromAnotherThreadItReleasesARenderTaskThatWaitsForGame) {
  render.start();
  const Task<Status> task = render.launch([&] { return game.launch(must_not_run).wait(); });
  race({[&] { scheduler.shutdown(); }});
  EXPECT_EQ(task.get(), Status::cancelled);
}

TEST_P(Shutdown, AfterwardsEveryVerbCancels) {
  scheduler.shutdown();
  scheduler.shutdown({.cancel = true});
  TaskGroup group{scheduler};
  Lifetime capture;
  for (Executor* executor : std::array<Executor*, 4>{&scheduler, &group, &game, &render.local()}) {
    EXPECT_EQ(executor->launch(must_not_run).status(), Status::cancelled);
    executor->post([token = capture.token()] { must_not_run(); });
    EXPECT_EQ(capture.alive(), 0);
  }
  EXPECT_EQ(group.wait(), Status::cancelled);
  EXPECT_EQ(launch_for(scheduler, 10, [](Chunk) { must_not_run(); }).status(), Status::cancelled);
  EXPECT_EQ(Event{scheduler}.wait(), Status::cancelled);
  EXPECT_EQ(game.pump().ran, 0U);
}

TEST_P(Shutdown, AfterwardsLoopsStillRunOnTheCaller) {
  scheduler.shutdown();
  scheduler.set_workers(4);
  Tally tally{102};
  parallel_for(scheduler, {.grain = 1}, 100, [&](std::size_t i) { tally.visit(i); });
  join(scheduler, [&] { tally.visit(100); }, [&] { tally.visit(101); });
  EXPECT_TRUE(tally.each_once());
  EXPECT_EQ(std::ranges::count(scheduler.threads(), ThreadRole::worker, &ThreadInfo::role), 0);
}

TEST_P(Shutdown, EveryOneOfSeveralCallsReturnsOnlyWhenItIsOver) {
  render.start();
  const Task<> slow = scheduler.launch(after(render.launch(let_others_run)), let_others_run);
  on_foreign_threads(3, [&](int) {
    scheduler.shutdown();
    EXPECT_EQ(slow.status(), Status::done);
  });
}

TEST_P(Shutdown, WithCancelOnlyRunningTasksFinish) {
  Counter begun;
  const auto hold = [&] {
    begun.add();
    await_shutdown();
    let_others_run();
  };
  render.start();
  std::vector running{render.launch(high, hold)};
  for (int i = 0; i < workers(); ++i) running.push_back(scheduler.launch(high, hold));
  begun.await(workers() + 1);
  Lifetime capture;
  TaskGroup group{scheduler};
  std::vector<Task<>> queued;
  for (Executor* executor : std::array<Executor*, 4>{&scheduler, &group, &game, &render}) {
    executor->post([token = capture.token()] { must_not_run(); });
    queued.push_back(executor->launch(must_not_run));
    queued.push_back(executor->launch(after(running), must_not_run));
  }
  scheduler.shutdown({.cancel = true});
  for (const Task<>& task : running) EXPECT_EQ(task.status(), Status::done);
  for (const Task<>& task : queued) EXPECT_EQ(task.status(), Status::cancelled);
  EXPECT_EQ(capture.alive(), 0);
}

TEST_P(ShutdownWithWorkers, WithCancelARunningLoopStillRunsEveryItem) {
  Counter begun;
  Tally tally{1000};
  scheduler.post(high, [&] {
    parallel_for(scheduler, {.grain = 1}, 1000, [&](std::size_t i) {
      begun.add();
      await_shutdown();
      tally.visit(i);
    });
  });
  begun.await(1);
  scheduler.shutdown({.cancel = true});
  EXPECT_TRUE(tally.each_once());
}

TEST_P(Destruction, FinishesTheWorkAndJoinsEveryThread) {
  std::atomic<int> started = 0;
  std::atomic<int> ended = 0;
  Tally tally{1000};
  {
    Config settings = config();
    settings.on_thread_start = [&](const ThreadInfo&) { ++started; };
    settings.on_thread_end = [&](const ThreadInfo&) { ++ended; };
    Scheduler scheduler{settings};
    for (std::size_t i = 0; i < 1000; ++i) {
      scheduler.post(every_priority.at(i % 3), [&, i] { tally.visit(i); });
    }
  }
  EXPECT_TRUE(tally.each_once());
  EXPECT_EQ(started, workers());
  EXPECT_EQ(ended, workers());
}

TEST_P(Destruction, HandlesOutliveTheScheduler) {
  Lifetime result;
  std::optional<Scheduler> scheduler{config()};
  Task<Lifetime::Token> done = scheduler->launch([&] { return result.token(); });
  const Event never{*scheduler};
  const Task<> cancelled = scheduler->launch(after(never), must_not_run);
  scheduler.reset();

  EXPECT_TRUE(done.get().intact());
  Event{never}.trigger();
  cancelled.cancel();
  EXPECT_EQ(never.wait(), Status::cancelled);
  EXPECT_EQ(cancelled.wait_for(1h), Status::cancelled);
  Scheduler next{{.workers = 0}};
  EXPECT_EQ(next.launch(after(done), nothing).wait(), Status::done);
  EXPECT_EQ(next.launch(after(cancelled), must_not_run).wait(), Status::cancelled);
  race({[&] { done = {}; }});
  EXPECT_EQ(result.alive(), 0);
}

TEST_P(Destruction, AThreadThatUsedTheSchedulerMayOutliveIt) {
  std::optional<Scheduler> scheduler;
  Counter made;
  Counter used;
  const std::jthread user{[&] {
    for (int round = 1; round <= 3; ++round) {
      made.await(round);
      EXPECT_EQ(scheduler->launch([round] { return round; }).get(), round);
      used.add();
    }
    made.await(4);
  }};
  for (int round = 1; round <= 3; ++round) {
    scheduler.emplace(config());
    made.add();
    used.await(round);
    scheduler.reset();
  }
  made.add();
}

// Starting threads is what these races cost.
int rounds_for(int workers) { return workers > 8 ? 4 : 30; }

TEST_P(Destruction, EachTaskRunsOrIsCancelledWhenLaunchesRaceWithShutdown) {
  for (int round = 0; round < rounds_for(workers()); ++round) {
    Scheduler scheduler{config()};
    NamedThread render{scheduler, "Render"};
    render.start();
    TaskGroup group{scheduler};
    Lifetime capture;
    std::atomic<int> launched = 0;
    const auto launch_on = [&](Executor& executor) {
      std::atomic<int> ran = 0;
      std::vector<Task<>> tasks(200);
      for (std::size_t i = 1; i < tasks.size(); ++i, ++launched) {
        executor.post([token = capture.token()] {});
        tasks[i] = executor.launch(every_priority.at(i % 3), after(tasks[i / 2]), [&] { ++ran; });
        if (i % 16 == 0) tasks[i].wait();
      }
      const auto done = std::ranges::count(tasks, Status::done, &Task<>::wait);
      EXPECT_EQ(done, ran + 1);
    };
    race({[&] { launch_on(scheduler); }, [&] { launch_on(render); }, [&] { launch_on(group); },
          [&] {
            await([&] { return launched >= round * 10; });
            scheduler.shutdown({.cancel = round % 2 == 0});
          }});
    ASSERT_EQ(capture.alive(), 0);
  }
}

TEST_P(Destruction, OtherThreadsMayUseHandlesMeanwhile) {
  for (int round = 0; round < rounds_for(workers()); ++round) {
    std::optional<Scheduler> scheduler{config()};
    Lifetime objects;
    std::vector<Event> events;
    std::vector<Task<>> tasks;
    for (int i = 0; i < 100; ++i) {
      events.emplace_back(*scheduler);
      tasks.push_back(scheduler->launch(
          after(events.back()), [token = objects.token()]() mutable { return std::move(token); }));
    }
    std::vector<Task<>> to_cancel{tasks.begin(), tasks.begin() + 30};
    race({[&] {
            for (; !events.empty(); events.pop_back()) {
              if (events.size() % 3 != 0) events.back().trigger();
            }
          },
          [&] {
            for (; !tasks.empty(); tasks.pop_back())
              EXPECT_NE(tasks.back().wait(), Status::pending);
          },
          [&] {
            for (; !to_cancel.empty(); to_cancel.pop_back()) to_cancel.back().cancel();
          },
          [&] {
            jitter(round * 17);
            scheduler.reset();
          }});
    ASSERT_EQ(objects.alive(), 0);
    ASSERT_EQ(memory.live_bytes(), 0U);
  }
}

}  // namespace
}  // namespace takt::test
