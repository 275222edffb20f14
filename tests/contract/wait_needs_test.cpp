// A wait runs what its goal needs, also inside tasks that other threads run, and only while the
// goal needs it.

#include <deque>

#include "waiters.hpp"

namespace takt::test {
namespace {

TAKT_SUITE(Needs, WaitersTest, 0, 2);
TAKT_SUITE(NeedsOfARunningTask, WaitersTest, 2, 2);
TAKT_SUITE(NeedsOfGame, LoneGameTest, 1, 2);
TAKT_SUITE(LapsedNeeds, LoneGameTest, 1, 2);
TAKT_SUITE(WhenAnyWait, GameTest, 1, 8);
TAKT_SUITE(WhenAnyWaitAtAnyCount, GameTest, 0, 8);

// A way to call `side` twice in the pool, and wait for both calls.
struct KindOfFork {
  const char* name;
  void (*play)(Scheduler& scheduler, const Action& side);
};

constexpr std::array every_kind_of_fork{
    KindOfFork{"loop",
               [](Scheduler& scheduler, const Action& side) {
                 parallel_for(scheduler, {.grain = 1}, 2, [&](std::size_t) { side(); });
               }},
    KindOfFork{"join",
               [](Scheduler& scheduler, const Action& side) { join(scheduler, side, side); }},
    KindOfFork{"launched loop",
               [](Scheduler& scheduler, const Action& side) {
                 launch_for(scheduler, {.grain = 1}, 2, [&](Chunk) { side(); }).get();
               }},
    KindOfFork{"posted members",
               [](Scheduler& scheduler, const Action& side) {
                 TaskGroup group{scheduler};
                 group.post(side);
                 group.post(background, side);
               }},
    KindOfFork{"member of a member",
               [](Scheduler& scheduler, const Action& side) {
                 TaskGroup group{scheduler};
                 group.launch([&] {
                   group.launch(side);
                   side();
                 });
                 group.wait();
               }},
    KindOfFork{"coroutines",
               [](Scheduler& scheduler, const Action& side) {
                 when_all(scheduler, awaiting(scheduler, scheduler.launch(side)),
                          awaiting(scheduler, scheduler.launch(side)))
                     .get();
               }},
    KindOfFork{"wide pipe",
               [](Scheduler& scheduler, const Action& side) {
                 Pipe pipe{scheduler, {.width = 2}};
                 pipe.post(nothing);
                 pipe.post(side);
                 pipe.post(side);
               }},
    KindOfFork{"graph",
               [](Scheduler& scheduler, const Action& side) {
                 Graph graph{scheduler};
                 const Graph::Node first = graph.add(nothing);
                 graph.connect(first, graph.add(side));
                 graph.connect(first, graph.add(side));
                 graph.launch().get();
               }},
    KindOfFork{"loop node", [](Scheduler& scheduler, const Action& side) {
                 Graph graph{scheduler};
                 graph.add_for({.grain = 1}, 2, [&](Chunk) { side(); });
                 graph.launch().get();
               }}};

TEST_P(Needs, EveryKindOfWaitRunsItsWorkAndNothingElse) {
  on_every_kind_of_thread(0, [](Scheduler& scheduler) {
    Bystanders bystanders{scheduler};
    for (const KindOfWait& wait : every_kind_of_wait()) {
      std::thread::id runner;
      const auto body = [&] {
        runner = here();
        bystanders.add();
      };
      wait.play(scheduler, body, [&] { bystanders.add(); });
      EXPECT_EQ(runner, here()) << wait.name;
      ASSERT_EQ(bystanders.ran(), 0) << wait.name;
    }
  });
}

// The one free worker runs the awaited task, so only the waiter can be the second in the
// rendezvous.
TEST_P(NeedsOfARunningTask, EveryKindOfWaitJoinsEveryKindOfForkInsideIt) {
  on_every_kind_of_thread(1, [](Scheduler& scheduler) {
    for (const KindOfWait& wait : every_kind_of_wait()) {
      for (const KindOfFork& fork : every_kind_of_fork) {
        Gate started;
        Rendezvous rendezvous;
        std::atomic<int> on_waiter = 0;
        const auto side = [&, waiter = here()] {
          if (here() == waiter) ++on_waiter;
          rendezvous.meet();
        };
        const auto body = [&] {
          started.open();
          fork.play(scheduler, side);
        };
        wait.play(scheduler, body, [&] { started.wait(); });
        EXPECT_EQ(on_waiter, 1) << wait.name << ", " << fork.name;
      }
    }
  });
}

TEST_P(NeedsOfGame, ASleepingWaiterWakesForAForkOnAnotherThread) {
  render.start();
  const Bystanders bystanders{scheduler};
  for (const KindOfFork& fork : every_kind_of_fork) {
    Rendezvous rendezvous;
    render.post([&] {
      await_sleepers(scheduler);
      fork.play(scheduler, rendezvous.side());
    });
    EXPECT_EQ(render.fence().wait(), Status::done);
    EXPECT_EQ(bystanders.ran(), 0) << fork.name;
  }
}

TEST_P(NeedsOfGame, AChildIsNeededWhileItsParentStillRuns) {
  render.start();
  Rendezvous rendezvous;
  const Task<> parent = render.launch([&] {
    this_task::complete_after(scheduler.launch(rendezvous.side()));
    rendezvous.meet();
  });
  EXPECT_EQ(parent.wait(), Status::done);
}

TEST_P(NeedsOfGame, AWaitFollowsTheWaitsOfTwentyThreads) {
  std::deque<NamedThread> threads;
  Rendezvous rendezvous;
  Counter started;
  // Each thread but the last waits inside a queue that nobody else may serve.
  Task<> task;
  std::thread::id first;
  std::thread::id second;
  for (int i = 0; i < 20; ++i) {
    threads.emplace_back(scheduler, "Link").start();
    task = threads.back().launch([&, i, previous = task] {
      started.add();
      if (i == 0) {
        await_sleepers(scheduler, 20);
        first = game.launch(here).get();
        join(scheduler, rendezvous.side(), rendezvous.side());
        second = render.launch(here).get();
      }
      previous.get();
    });
  }
  started.await(20);
  const Bystanders bystanders{scheduler};
  EXPECT_EQ(task.wait(), Status::done);
  EXPECT_EQ(first, here());
  EXPECT_EQ(second, here());
  EXPECT_EQ(bystanders.ran(), 0);
}

TEST_P(NeedsOfGame, StopRunsWhatTheStoppingThreadsTasksNeed) {
  render.start();
  const Bystanders bystanders{scheduler};
  Rendezvous rendezvous;
  Journal journal;
  render.post([&] {
    join(scheduler, rendezvous.side(), rendezvous.side());
    const Task<> command = game.launch(journal.step(0));
    game.post(journal.step(1));
    command.get();
  });
  render.stop();
  EXPECT_EQ(journal.steps(), in_order(1));
  EXPECT_EQ(bystanders.ran(), 0);
  game.pump();
}

TEST_P(NeedsOfGame, AWaitLeavesTheLoopOfAnUnneededTaskAlone) {
  NamedThread audio{scheduler, "Audio"};
  audio.start();
  render.start();
  Gate hold;
  const Task<> unneeded = audio.launch(
      [&] { parallel_for(scheduler, {.grain = 1}, 8, [&](std::size_t) { hold.wait(); }); });
  hold.await_arrivals();
  render.launch([&] { await_sleepers(scheduler); }).get();
  EXPECT_EQ(hold.arrivals(), 1);
  hold.open();
  unneeded.get();
}

TEST_P(NeedsOfGame, AWaitForOneChunksTaskLeavesTheOtherChunksAlone) {
  render.start();
  Gate hold;
  Gate started;
  Task<> inner;
  const Task<> outer = render.launch([&] {
    const auto first = [&] {
      inner = scheduler.launch([&] {
        started.open();
        join(scheduler, [&] { await_sleepers(scheduler); }, nothing);
      });
      inner.get();
    };
    join(scheduler, first, [&] { hold.wait(); });
  });
  started.wait();
  // If this took the outer join's second branch, it would never return.
  EXPECT_EQ(inner.wait(), Status::done);
  hold.open();
  outer.get();
}

TEST_P(LapsedNeeds, ThePrerequisitesOfATaskThatIsCancelledMeanwhileAreLeft) {
  render.start();
  Task<> middle;
  const Task<> first = scheduler.launch([&] { middle.cancel(); });
  const Task<> second = scheduler.launch(after(first), nothing);
  const Task<> command = game.launch(after(first), nothing);
  middle = scheduler.launch(after(second, command), nothing);
  const Task<> slow = render.launch(after(first), [&] { await_sleepers(scheduler); });
  EXPECT_EQ(when_all(scheduler, middle, slow).wait(), Status::cancelled);
  EXPECT_EQ(second.status(), Status::pending);
  EXPECT_EQ(command.status(), Status::pending);
}

TEST_P(LapsedNeeds, ACancelledCommandDoesNotPullInThoseBeforeIt) {
  render.start();
  const Task<> earlier = game.launch(nothing);
  const Task<> command = game.launch(nothing);
  command.cancel();
  const Task<> slow = render.launch([&] { await_sleepers(scheduler); });
  EXPECT_EQ(when_all(scheduler, command, slow).wait(), Status::cancelled);
  EXPECT_EQ(earlier.status(), Status::pending);
}

TEST_P(LapsedNeeds, TheNextMembersOfAGroupThatWasWaitedForAreLeft) {
  render.start();
  TaskGroup group{scheduler};
  Task<> next;
  const auto use_twice = [&] {
    Rendezvous rendezvous;
    group.post(rendezvous.side());
    group.post(rendezvous.side());
    group.wait();
    next = group.launch(nothing);
    let_others_run();
    await_sleepers(scheduler);
  };
  render.launch(use_twice).get();
  EXPECT_EQ(next.status(), Status::pending);
}

TEST_P(LapsedNeeds, WhatATimedWaitHasGivenUpOnIsLeft) {
  render.start();
  Gate hold;
  NamedThread audio{scheduler, "Audio"};
  audio.start();
  const Task<> held = audio.launch([&] { hold.wait(); });
  const Task<> job = scheduler.launch(after(held), nothing);
  const Task<> command = game.launch(after(held), nothing);
  const auto give_up = [&] {
    await_sleepers(scheduler);
    EXPECT_EQ(when_all(scheduler, job, command).wait_for(5ms), Status::pending);
    hold.open();
    watch(held);
    let_others_run();
  };
  render.launch(give_up).get();
  EXPECT_EQ(job.status(), Status::pending);
  EXPECT_EQ(command.status(), Status::pending);
}

TEST_P(LapsedNeeds, WhatANeededTaskAwaitsWithATimeOutIsNeededUntilThen) {
  render.start();
  const Task<Status> timed = render.launch([&] { return game.launch(nothing).wait_for(1h); });
  EXPECT_EQ(timed.get(), Status::done);
}

TEST_P(LapsedNeeds, TheOtherBranchesOfAWhenAnyThatHasEndedAreLeft) {
  render.start();
  const Task<> winner = game.launch(nothing);
  const Task<> loser = game.launch(nothing);
  const Task<> any = when_any(scheduler, winner, loser);
  render.launch(after(any), [&] { await_sleepers(scheduler); }).get();
  EXPECT_EQ(loser.status(), Status::pending);
}

TEST_P(LapsedNeeds, AnEventThatWasTriggeredOpensTheQueueNoLonger) {
  render.start();
  const Event loaded{scheduler};
  game.post([&] { loaded.trigger(); });
  const Task<> later_command = game.launch(nothing);
  render.launch(after(loaded), [&] { await_sleepers(scheduler); }).get();
  EXPECT_EQ(later_command.status(), Status::pending);
}

TEST_P(LapsedNeeds, ABlockingScopeThatHasEndedOpensTheQueueNoLonger) {
  render.start();
  Task<> later_command;
  const auto block_once = [&] {
    {
      Gate answered;
      const BlockingScope blocking;
      game.post([&] { answered.open(); });
      answered.wait();
    }
    later_command = game.launch(nothing);
    let_others_run();
  };
  render.launch(block_once).get();
  EXPECT_EQ(later_command.status(), Status::pending);
}

TEST_P(WhenAnyWait, WithADelayItIsATimeOut) {
  for (int round = 0; round < 10; ++round) {
    Gate hold;
    const Task<> job = scheduler.launch([&] { hold.wait(); });
    EXPECT_EQ(when_any(scheduler, job, delay(scheduler, 1ms)).get(), 1U);
    hold.open();
    job.get();
  }
}

TEST_P(WhenAnyWait, ItIsATimeOutOnAWorkerAndBehindOtherWaitsToo) {
  for (const KindOfWait& wait : every_kind_of_wait()) {
    Gate hold;
    Task<> job;
    const auto body = [&] {
      job = scheduler.launch([&] { hold.wait(); });
      EXPECT_EQ(when_any(scheduler, job, delay(scheduler, 1ms)).get(), 1U) << wait.name;
    };
    watch(scheduler.launch([&] { wait.play(scheduler, body, nothing); }));
    hold.open();
    job.get();
  }
}

TEST_P(WhenAnyWait, ATimeOutDoesNotJoinTheLoopOfItsJob) {
  Gate hold;
  const Task<> job = scheduler.launch(
      [&] { parallel_for(scheduler, {.grain = 1}, 100, [&](std::size_t) { hold.wait(); }); });
  hold.await_arrivals();
  EXPECT_EQ(when_any(scheduler, job, delay(scheduler, 5ms)).get(), 1U);
  hold.open();
  job.get();
}

TEST_P(WhenAnyWait, ATimeOutLeavesTheWaitersOtherCommands) {
  Gate hold;
  const Task<> command = game.launch(nothing);
  const Task<> job = scheduler.launch([&] { hold.wait(); });
  EXPECT_EQ(when_any(scheduler, job, delay(scheduler, 5ms)).get(), 1U);
  EXPECT_EQ(command.status(), Status::pending);
  hold.open();
  job.get();
}

TEST_P(WhenAnyWaitAtAnyCount, AJobThatWaitsForTheWaitersQueueBeatsItsTimeOut) {
  const Task<> job = scheduler.launch([&] { game.launch(nothing).get(); });
  EXPECT_EQ(when_any(scheduler, job, delay(scheduler, 5s)).get(), 0U);
  job.get();
}

TEST_P(WhenAnyWait, ATimeOutLeavesABranchInTheWaitersQueue) {
  const Task<> command = game.launch(nothing);
  const Task<> job = scheduler.launch(after(command), nothing);
  EXPECT_EQ(when_any(scheduler, command, job, delay(scheduler, 1ms)).get(), 2U);
  EXPECT_EQ(command.status(), Status::pending);
  job.get();
}

TEST_P(WhenAnyWaitAtAnyCount, AnEventThatACommandTriggersBeatsItsTimeOut) {
  const Event loaded{scheduler};
  game.post([loaded] { loaded.trigger(); });
  EXPECT_EQ(when_any(scheduler, loaded, delay(scheduler, 5s)).get(), 0U);
}

}  // namespace
}  // namespace takt::test
