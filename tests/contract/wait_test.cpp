// What a wait runs: what it waits for, and nothing unrelated.

#include "contract.hpp"

namespace takt::test {
namespace {

// Puts a waiter where no worker or standby thread can help it, among unrelated tasks.
class LoneWaiterTest : public ConfigTest {
 protected:
  using Scenario = std::function<void(Scheduler&, Bystanders&)>;

  // Plays `scenario` on a foreign thread, on a named thread and on a worker.
  void as_every_kind_of_thread(const Scenario& scenario) {
    for (const std::string_view kind : {"foreign", "named", "worker"}) {
      Config settings = config();
      settings.max_standby = 0;
      Scheduler scheduler{settings};
      NamedThread game{scheduler, "Game"};
      if (kind == "named") game.attach();
      const BusyWorkers busy{scheduler, kind == "worker" ? 1 : 0};
      const auto play = [&] {
        Bystanders bystanders{scheduler};
        scenario(scheduler, bystanders);
        EXPECT_EQ(bystanders.ran(), 0) << "on a " << kind << " thread";
      };
      if (kind == "worker") {
        watch(scheduler.launch(play));
      } else {
        play();
      }
    }
  }
};
TAKT_SUITE(LoneWaiter, LoneWaiterTest, 1);
TAKT_SUITE(Wait, GameTest, 0);
TAKT_SUITE(WaitWithWorkers, GameTest, 1);
TAKT_SUITE(WaitWithoutWorkers, GameTest, 0, 0);

// Calls `action` on another thread, most likely when the caller has gone to sleep.
std::jthread later(std::function<void()> action) {
  return std::jthread{[action = std::move(action)] {
    let_others_run();
    action();
  }};
}

TEST_P(LoneWaiter, RunsTheAwaitedTaskWhereverItIsQueued) {
  as_every_kind_of_thread([](Scheduler& scheduler, Bystanders& bystanders) {
    for (const TaskOptions options : every_priority) {
      Task<std::thread::id> theirs;
      race({[&] { theirs = scheduler.launch(options, here); }});
      const Task<std::thread::id> own = scheduler.launch(options, here);
      bystanders.add();
      EXPECT_EQ(own.get(), here());
      EXPECT_EQ(theirs.get(), here());
    }
  });
}

TEST_P(LoneWaiter, RunsPrerequisitesButNotTheirOtherDependants) {
  as_every_kind_of_thread([](Scheduler& scheduler, Bystanders& bystanders) {
    const Task<> top = scheduler.launch(background, nothing);
    const Task<> stranger = scheduler.launch(high, after(top), nothing);
    const Task<> left = scheduler.launch(after(top), nothing);
    const Task<> right = when_all(scheduler, top, scheduler.launch(nothing));
    const Task<> bottom = scheduler.launch(after(left, right), nothing);
    const Task<> sequel = scheduler.launch(after(bottom), nothing);
    bystanders.add();
    EXPECT_EQ(bottom.wait(), Status::done);
    EXPECT_EQ(stranger.status(), Status::pending);
    EXPECT_EQ(sequel.status(), Status::pending);
  });
}

TEST_P(LoneWaiter, VisitsASharedPrerequisiteOnceHoweverManyPathsLeadToIt) {
  as_every_kind_of_thread([](Scheduler& scheduler, Bystanders&) {
    const Event start{scheduler};
    std::array<Task<>, 2> rung{start, start};
    for (int i = 0; i < 100; ++i) {
      rung = {scheduler.launch(after(rung), nothing), scheduler.launch(after(rung), nothing)};
    }
    const std::jthread opener = later([&] { start.trigger(); });
    EXPECT_EQ(rung[0].wait(), Status::done);
  });
}

TEST_P(LoneWaiter, RunsPrerequisitesThatBecomeReadyLater) {
  as_every_kind_of_thread([](Scheduler& scheduler, Bystanders& bystanders) {
    const Event first{scheduler};
    const Event second{scheduler};
    const Task<> a = scheduler.launch(after(first), nothing);
    const Task<> b = scheduler.launch(background, after(second), nothing);
    const Task<> last = scheduler.launch(after(scheduler.launch(after(a), nothing), b), nothing);
    const std::jthread opener = later([&] {
      bystanders.add();
      second.trigger();
      watch(b);
      let_others_run();
      first.trigger();
    });
    EXPECT_EQ(last.wait(), Status::done);
  });
}

TEST_P(LoneWaiter, RunsThePoolsPartOfAChainButNeverAnotherThreadsTask) {
  as_every_kind_of_thread([](Scheduler& scheduler, Bystanders&) {
    NamedThread render{scheduler, "Render"};
    const std::thread::id waiter = here();
    Task<> chain;
    for (int i = 0; i < 50; ++i) {
      chain = scheduler.launch(after(chain), [&] { EXPECT_EQ(here(), waiter); });
      chain = render.launch(after(chain), [&] { EXPECT_NE(here(), waiter); });
    }
    const std::jthread starter = later([&] { render.start(); });
    EXPECT_EQ(chain.wait(), Status::done);
  });
}

TEST_P(LoneWaiter, RunsChildrenAndTheirPrerequisites) {
  as_every_kind_of_thread([](Scheduler& scheduler, Bystanders& bystanders) {
    Task<> stranger;
    const Task<> parent = scheduler.launch([&] {
      this_task::complete_after(scheduler.launch(after(scheduler.launch(nothing)), [&] {
        this_task::complete_after(scheduler.launch(background, nothing));
      }));
      stranger = scheduler.launch(nothing);
      bystanders.add();
    });
    EXPECT_EQ(scheduler.launch(after(parent), nothing).wait(), Status::done);
    EXPECT_EQ(stranger.status(), Status::pending);
  });
}

TEST_P(LoneWaiter, RunsChildrenThatAnotherThreadAddsLater) {
  as_every_kind_of_thread([](Scheduler& scheduler, Bystanders& bystanders) {
    NamedThread render{scheduler, "Render"};
    render.start();
    const Task<> parent = render.launch([&] {
      let_others_run();
      this_task::complete_after(scheduler.launch(after(scheduler.launch(nothing)), nothing));
      bystanders.add();
    });
    EXPECT_EQ(scheduler.launch(after(parent), nothing).wait(), Status::done);
  });
}

TEST_P(LoneWaiter, DigsAGroupsMembersOutFromAmongOtherTasks) {
  as_every_kind_of_thread([](Scheduler& scheduler, Bystanders& bystanders) {
    std::atomic<int> ran = 0;
    std::atomic<int> others_ran = 0;
    TaskGroup group{scheduler};
    TaskGroup other_group{scheduler};
    const auto bury_members = [&](int) {
      for (std::size_t i = 0; i < 300; ++i) {
        group.post(every_priority.at(i % 3), [&] { group.post([&] { ++ran; }); });
        other_group.post([&] { ++others_ran; });
        bystanders.add();
      }
    };
    bury_members(0);
    on_foreign_threads(2, bury_members);
    EXPECT_EQ(group.wait(), Status::done);
    EXPECT_EQ(ran, 900);
    EXPECT_EQ(others_ran, 0);
  });
}

TEST_P(LoneWaiter, RunsMembersThatArriveOrBecomeReadyLater) {
  as_every_kind_of_thread([](Scheduler& scheduler, Bystanders& bystanders) {
    TaskGroup group{scheduler};
    const Event event{scheduler};
    Counter ran;
    group.post(after(scheduler.launch(after(event), nothing)), [&] { ran.add(); });
    const std::jthread poster = later([&] {
      group.post([&] { ran.add(); });
      bystanders.add();
      ran.await(1);
      let_others_run();
      group.post([&] { this_task::complete_after(scheduler.launch([&] { ran.add(); })); });
      ran.await(2);
      event.trigger();
    });
    EXPECT_EQ(group.wait(), Status::done);
    EXPECT_EQ(ran.value(), 3);
  });
}

TEST_P(LoneWaiter, RunsTheChunksOfALaunchedLoop) {
  as_every_kind_of_thread([](Scheduler& scheduler, Bystanders& bystanders) {
    Tally tally{1000};
    const Task<> loop = launch_for(scheduler, {.grain = 1}, after(scheduler.launch(nothing)), 1000,
                                   [&](Chunk chunk) { tally.visit(chunk); });
    bystanders.add();
    scheduler.launch(after(loop), nothing).wait();
    EXPECT_TRUE(tally.each_once());
  });
}

TEST_P(LoneWaiter, JoinsALaunchedLoopThatAnotherThreadBegan) {
  as_every_kind_of_thread([](Scheduler& scheduler, Bystanders&) {
    Counter begun;
    const Task<> loop = launch_for(scheduler, {.grain = 1}, 2, [&](Chunk) {
      begun.add();
      begun.await(2);
    });
    const std::jthread other{[&] { loop.wait(); }};
    begun.await(1);
    EXPECT_EQ(loop.wait(), Status::done);
  });
}

TEST_P(LoneWaiter, RunsNoBranchOfAWhenAny) {
  as_every_kind_of_thread([](Scheduler& scheduler, Bystanders&) {
    const Task<> prerequisite = scheduler.launch(nothing);
    const Task<> branch = scheduler.launch(nothing);
    const Task<> blocked = scheduler.launch(after(prerequisite), nothing);
    EXPECT_EQ(when_any(scheduler, branch, blocked, delay(scheduler, 1ms)).get(), 2U);
    EXPECT_EQ(prerequisite.status(), Status::pending);
  });
}

TEST_P(LoneWaiter, SharesPrerequisitesWithASecondWaiter) {
  as_every_kind_of_thread([](Scheduler& scheduler, Bystanders&) {
    const Event event{scheduler};
    Counter begun;
    const auto meet = [&] {
      begun.add();
      begun.await(2);
    };
    const Task<> both = when_all(scheduler, scheduler.launch(after(event), meet),
                                 scheduler.launch(after(event), meet));
    const std::jthread second{[&] { scheduler.launch(after(both), nothing).wait(); }};
    const std::jthread opener = later([&] { event.trigger(); });
    EXPECT_EQ(scheduler.launch(after(both), nothing).wait(), Status::done);
  });
}

TEST_P(LoneWaiter, DoesNotRunThePrerequisitesOfACancelledTask) {
  as_every_kind_of_thread([](Scheduler& scheduler, Bystanders&) {
    const Task<> stranger = scheduler.launch(nothing);
    const Task<> cancelled = scheduler.launch(after(stranger), must_not_run);
    const Task<> last = scheduler.launch(after(cancelled, scheduler.launch(nothing)), must_not_run);
    cancelled.cancel();
    EXPECT_EQ(last.wait(), Status::cancelled);
    EXPECT_EQ(stranger.status(), Status::pending);
  });
}

TEST_P(LoneWaiter, RunsNothingInATimedWait) {
  as_every_kind_of_thread([](Scheduler& scheduler, Bystanders&) {
    const Task<> task = scheduler.launch(nothing);
    EXPECT_EQ(task.wait_for(1ms), Status::pending);
  });
}

TEST_P(LoneWaiter, RunsOnlyItsOwnPiecesInALoopOrAJoin) {
  as_every_kind_of_thread([](Scheduler& scheduler, Bystanders& bystanders) {
    Tally tally{100};
    parallel_for(scheduler, {.grain = 1}, 50, [&](std::size_t i) {
      join(scheduler, [&] { bystanders.add(), tally.visit(i); }, [&] { tally.visit(50 + i); });
    });
    EXPECT_TRUE(tally.each_once());
  });
}

TEST_P(WaitWithWorkers, ARunningTaskIsAwaitedWithoutPickingUpOtherWork) {
  const BusyWorkers others{scheduler, 1};
  Gate gate;
  const Task<> held = scheduler.launch([&] { gate.wait(); });
  gate.await_arrivals();
  for (const TaskOptions options : every_priority) {
    scheduler.post(options, [game_thread = here()] { EXPECT_NE(here(), game_thread); });
  }
  const std::jthread opener = later([&] { gate.open(); });
  EXPECT_EQ(held.wait(), Status::done);
}

TEST_P(WaitWithWorkers, ATaskNeverRunsOnTopOfOneThatItWaitsFor) {
  const BusyWorkers others{scheduler, 1};
  const Event event{scheduler};
  Journal journal;
  Counter begun;
  const Task<> a = scheduler.launch([&] {
    begun.add();
    event.wait();
    journal.add(0);
  });
  begun.await(1);
  const Task<> b = scheduler.launch([&] {
    begun.add();
    a.wait();
    journal.add(1);
  });
  begun.await(2);
  let_others_run();
  event.trigger();
  watch(b);
  EXPECT_EQ(journal.steps(), in_order(2));
}

TEST_P(WaitWithWorkers, ATimedWaitServesNoQueue) {
  const Task<> task = game.launch(nothing);
  EXPECT_EQ(task.wait_for(1ms), Status::pending);
}

TEST_P(WaitWithWorkers, ALoopOrAJoinServesNoQueueWhileAWorkerHasAPiece) {
  const BusyWorkers others{scheduler, 1};
  Counter begun;
  std::vector<Task<>> queued;
  const auto piece = [&] {
    begun.add();
    await([&] { return begun.value() % 2 == 0; });
    if (game.is_current()) return;
    queued.insert(queued.end(),
                  {game.launch(nothing), game.local().launch(nothing), render.launch(nothing)});
    let_others_run();
  };
  parallel_for(scheduler, {.grain = 1}, 2, [&](std::size_t) { piece(); });
  join(scheduler, piece, piece);
  ASSERT_EQ(queued.size(), 6U);
  for (const Task<>& task : queued) EXPECT_EQ(task.status(), Status::pending);
}

TEST_P(WaitWithWorkers, ASleepingWaiterTakesOverWhenTheLastWorkerGoes) {
  const Event event{scheduler};
  const std::jthread other = later([&] {
    scheduler.set_workers(0);
    scheduler.post([event] { event.trigger(); });
  });
  EXPECT_EQ(event.wait(), Status::done);
}

TEST_P(Wait, ATimedWaitLastsUntilTheEndOrTheTimeOut) {
  const Event event{scheduler};
  const auto start = std::chrono::steady_clock::now();
  EXPECT_EQ(event.wait_for(3ms), Status::pending);
  EXPECT_GE(std::chrono::steady_clock::now() - start, 3ms);
  EXPECT_EQ(event.wait_for(-1s), Status::pending);
  const std::jthread opener = later([&] { event.trigger(); });
  EXPECT_EQ(event.wait_for(std::chrono::hours::max()), Status::done);
}

int fibonacci(Scheduler& scheduler, int n) {
  if (n < 2) return n;
  const Task<int> other = scheduler.launch([&scheduler, n] { return fibonacci(scheduler, n - 1); });
  return fibonacci(scheduler, n - 2) + other.get();
}

TEST_P(Wait, WaitsNest) { EXPECT_EQ(fibonacci(scheduler, 18), 2584); }

TEST_P(Wait, ANamedThreadServesAllItsQueues) {
  const Event event{scheduler};
  const std::jthread other = later([&] {
    watch(game.launch(nothing));
    watch(game.local().launch(nothing));
    watch(render.launch(nothing));
    event.trigger();
  });
  EXPECT_EQ(event.wait(), Status::done);
}

TEST_P(Wait, AGroupsWaitServesThemToo) {
  TaskGroup group{scheduler};
  group.post(after(game.launch(nothing), render.local().launch(nothing)), nothing);
  EXPECT_EQ(group.wait(), Status::done);
}

TEST_P(Wait, AnOwnTaskIsNotTakenOutOfItsQueuesOrder) {
  Journal journal;
  game.post(journal.step(0));
  game.launch(journal.step(1));
  game.launch(journal.step(2)).wait();
  EXPECT_EQ(journal.steps(), in_order(3));
}

TEST_P(Wait, FromOneQueueItServesTheOtherButNotItsOwn) {
  using Pair = std::pair<Executor*, Executor*>;
  for (const auto& queues : {Pair{&game, &game.local()}, Pair{&game.local(), &game}}) {
    Journal journal;
    const Task<> outer = queues.first->launch([&] {
      queues.first->post(high, journal.step(2));
      queues.second->launch(journal.step(0)).wait();
      journal.add(1);
    });
    outer.wait();
    game.pump();
    EXPECT_EQ(journal.steps(), in_order(3));
  }
}

TEST_P(Wait, ATaskThatRepostsItselfDoesNotKeepAWaitFromReturning) {
  BusyWorkers busy{scheduler};
  std::function<void()> again = [&] { game.post(again); };
  game.post(again);
  EXPECT_EQ(scheduler.launch(nothing).wait(), Status::done);
  EXPECT_EQ(game.local().launch(nothing).wait(), Status::done);
  EXPECT_EQ(render.fence().wait(), Status::done);
  busy.release();
  scheduler.shutdown({.cancel = true});
}

TEST_P(WaitWithoutWorkers, RelatedWorkComesFirst) {
  const Bystanders bystanders{scheduler};
  scheduler.launch(background, after(scheduler.launch(background, nothing)), nothing).wait();
  EXPECT_EQ(bystanders.ran(), 0);
}

TEST_P(WaitWithoutWorkers, WithNothingRelatedItRunsOtherPoolTasksByPriority) {
  Journal journal;
  const Event event{scheduler};
  scheduler.post(background, [&] { event.trigger(); });
  scheduler.post(journal.step(1));
  scheduler.post(journal.step(2));
  scheduler.post(high, journal.step(0));
  event.wait();
  EXPECT_EQ(journal.steps(), in_order(3));
}

TEST_P(WaitWithoutWorkers, ATimedWaitRunsTasksAndStillTimesOut) {
  EXPECT_EQ(scheduler.launch(nothing).wait_for(1h), Status::done);
  std::function<void()> again = [&] { scheduler.post(again); };
  scheduler.post(again);
  EXPECT_EQ(Event{scheduler}.wait_for(1ms), Status::pending);
  scheduler.shutdown({.cancel = true});
}

TEST_P(WaitWithoutWorkers, APumpIsOnePassOverThePool) {
  int passes = 0;
  std::function<void()> again = [&] {
    ++passes;
    scheduler.post(again);
  };
  scheduler.post(again);
  const Bystanders bystanders{scheduler};
  const PumpResult result = game.pump();
  EXPECT_EQ(passes, 1);
  EXPECT_EQ(bystanders.ran(), 6);
  EXPECT_EQ(result.ran, 7U);
  EXPECT_TRUE(result.more);
  scheduler.shutdown({.cancel = true});
}

TEST_P(WaitWithoutWorkers, ALoopStillRunsNothingButItsOwnPieces) {
  const Bystanders bystanders{scheduler};
  parallel_for(scheduler, 1000, [](std::size_t) {});
  join(scheduler, nothing, nothing);
  EXPECT_EQ(bystanders.ran(), 0);
}

}  // namespace
}  // namespace takt::test
