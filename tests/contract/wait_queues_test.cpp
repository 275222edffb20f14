// How far a wait serves its thread's own queues, and what an event changes about that.

#include "support/misuse.hpp"
#include "waiters.hpp"

namespace takt::test {
namespace {

TAKT_SUITE(OwnQueue, GameTest, 0, 8);
TAKT_SUITE(OwnQueueWithWorkers, GameTest, 1, 8);
TAKT_SUITE(OwnQueueAlone, LoneGameTest, 0, 2);
TAKT_SUITE(HeldUpWithoutWorkers, GameTest, 0, 0);

TEST_P(OwnQueueWithWorkers, EveryKindOfWaitLeavesUnneededCommandsForThePump) {
  for (const KindOfWait& wait : every_kind_of_wait()) {
    Journal journal;
    game.post(journal.step(0));
    game.local().post(high, journal.step(0));
    render.post(journal.step(0));
    Gate started;
    const auto body = [&] {
      started.open();
      await_sleepers(scheduler);
      game.post(high, journal.step(0));
    };
    wait.play(scheduler, body, [&] { started.wait(); });
    EXPECT_EQ(journal.steps(), Steps{}) << wait.name;
    EXPECT_EQ(game.pump().ran, 4U) << wait.name;
  }
}

TEST_P(OwnQueue, EveryKindOfWaitServesItUpToTheLastNeededTask) {
  for (const KindOfWait& wait : every_kind_of_wait()) {
    for (Executor* queue : std::array<Executor*, 3>{&game, &game.local(), &render}) {
      Journal journal;
      Gate started;
      queue->post(journal.step(0));
      const auto body = [&] {
        started.open();
        const Task<> needed = queue->launch(journal.step(1));
        queue->post(journal.step(2));
        needed.get();
      };
      wait.play(scheduler, body, [&] {
        if (workers() > 0) started.wait();
      });
      EXPECT_EQ(journal.steps(), in_order(2)) << wait.name;
      game.pump();
      EXPECT_EQ(journal.steps(), in_order(3)) << wait.name;
    }
  }
}

TEST_P(OwnQueue, ANeedInOneQueueLeavesTheOthers) {
  const Task<> local = game.local().launch(nothing);
  const Task<> fallen_back = render.launch(nothing);
  game.fence().get();
  EXPECT_EQ(local.status(), Status::pending);
  EXPECT_EQ(fallen_back.status(), Status::pending);
}

TEST_P(OwnQueue, AnUrgentNeedLeavesTheNormalCommandsThatItOvertakes) {
  Journal journal;
  game.post(journal.step(2));
  game.post(high, journal.step(0));
  game.launch(high, journal.step(1)).get();
  EXPECT_EQ(journal.steps(), in_order(2));
  game.pump();
}

TEST_P(OwnQueue, UrgentCommandsStillOvertakeANeededOne) {
  Journal journal;
  const Task<> needed = game.launch(journal.step(1));
  game.post(high, journal.step(0));
  needed.get();
  EXPECT_EQ(journal.steps(), in_order(2));
  game.pump();
}

TEST_P(OwnQueue, ACommandThatIsNotYetReadyPullsInNothing) {
  Journal journal;
  const Task<> unneeded = game.launch(journal.step(0));
  const Task<> timer = delay(scheduler, 1h);
  const Task<> needed = game.launch(after(timer), nothing);
  const Task<> canceller = scheduler.launch(after(delay(scheduler, 5ms)), [&] { timer.cancel(); });
  EXPECT_EQ(when_all(scheduler, needed, canceller).wait(), Status::cancelled);
  EXPECT_EQ(unneeded.status(), Status::pending);
  game.pump();
}

TEST_P(OwnQueue, AGraphsNodesAreServedAndLaterCommandsAreNot) {
  Task<> later_command;
  Graph graph{scheduler};
  const Graph::Node draw = graph.add_on(render, [&] { later_command = render.launch(nothing); });
  graph.connect(graph.add_on(game, nothing), draw);
  graph.connect(draw, graph.add(let_others_run));
  for (int frame = 0; frame < 3; ++frame) {
    graph.launch().get();
    EXPECT_EQ(later_command.status(), Status::pending);
  }
}

TEST_P(OwnQueue, ALoopsBodyMayWaitForAThreadThatHasFallenBackOnTheCaller) {
  render.start();
  std::atomic<int> drawn = 0;
  for (int frame = 0; frame < 20; ++frame) {
    parallel_for(scheduler, {.grain = 1}, 64,
                 [&](std::size_t) { render.launch([&] { ++drawn; }).get(); });
    render.stop();
  }
  EXPECT_EQ(drawn, 20 * 64);
}

TEST_P(OwnQueue, ASleepingWaiterTakesOverWhenAThreadFallsBackOnIt) {
  Gate attached;
  const std::jthread owner{[&] {
    render.attach();
    attached.open();
    await_sleepers(scheduler);
    render.detach();
  }};
  attached.wait();
  EXPECT_EQ(render.launch(here).get(), here());
}

TEST_P(OwnQueue, ADelayDoesNotOpenIt) {
  const Task<> command = game.launch(nothing);
  scheduler.launch([&] { delay(scheduler, 5ms).get(); }).get();
  EXPECT_EQ(command.status(), Status::pending);
}

TEST_P(OwnQueue, AnEventOpensItForEveryKindOfWait) {
  for (const KindOfWait& wait : every_kind_of_wait()) {
    const Event loaded{scheduler};
    render.post([loaded] { loaded.trigger(); });
    Gate started;
    const auto body = [&] {
      started.open();
      loaded.get();
    };
    wait.play(scheduler, body, [&] {
      if (workers() > 0) started.wait();
    });
    EXPECT_EQ(loaded.status(), Status::done) << wait.name;
  }
}

TEST_P(OwnQueueWithWorkers, ABlockingScopeOpensItForEveryKindOfWait) {
  for (const KindOfWait& wait : every_kind_of_wait()) {
    Gate started;
    Gate answered;
    game.post([&] { answered.open(); });
    const auto body = [&] {
      started.open();
      await_sleepers(scheduler);
      const BlockingScope blocking;
      answered.wait();
    };
    wait.play(scheduler, body, [&] { started.wait(); });
    EXPECT_TRUE(answered.is_open()) << wait.name;
  }
}

TEST_P(OwnQueueWithWorkers, AnUnneededTasksEventOrScopeDoesNotOpenIt) {
  const Event never{scheduler};
  Gate hold;
  const Task<> waiting = scheduler.launch([&] { never.wait(); });
  const Task<> blocked = scheduler.launch([&] {
    const BlockingScope blocking;
    hold.wait();
  });
  hold.await_arrivals();
  const Task<> command = game.launch(nothing);
  delay(scheduler, 5ms).get();
  EXPECT_EQ(command.status(), Status::pending);
  never.trigger();
  hold.open();
  when_all(scheduler, waiting, blocked).get();
}

TEST_P(OwnQueue, AnotherSchedulersTaskOpensIt) {
  Scheduler other{{.workers = 1}};
  const Task<> command = game.launch(nothing);
  EXPECT_EQ(scheduler.launch(after(other.launch([&] { watch(command); })), nothing).wait(),
            Status::done);
}

TEST_P(OwnQueue, AnotherSchedulersTaskMayWaitForIt) {
  Scheduler other{{.workers = 1}};
  Gate started;
  const Task<std::thread::id> foreign = other.launch([&] {
    started.open();
    return game.launch(here).get();
  });
  started.wait();
  EXPECT_EQ(foreign.get(), here());
}

TEST_P(OwnQueue, AThreadThatNobodyServesOpensIt) {
  NamedThread audio{scheduler, "Audio"};
  game.post([&] { audio.start(); });
  EXPECT_EQ(audio.fence().wait(), Status::done);
}

TEST_P(OwnQueueAlone, NeededWorkComesBeforeTheCommandsThatAnEventLetsIn) {
  const Event loaded{scheduler};
  const Task<> command = game.launch(high, nothing);
  const Task<> trigger =
      scheduler.launch(after(scheduler.launch(nothing)), [&] { loaded.trigger(); });
  when_all(scheduler, loaded, trigger).get();
  EXPECT_EQ(command.status(), Status::pending);
}

TEST_P(OwnQueue, RunUntilServesEveryQueue) {
  render.start();
  NamedThread audio{scheduler, "Audio", {.fallback = &game}};
  Counter served;
  const Task<> loading = render.launch([&] {
    await_sleepers(scheduler);
    for (Executor* queue : std::array<Executor*, 3>{&game, &game.local(), &audio}) {
      queue->post([&] { served.add(); });
    }
    served.await(3);
  });
  EXPECT_EQ(game.run_until(loading), Status::done);
}

TEST_P(OwnQueueAlone, RunUntilRunsNeededPoolTasksAndNoOthers) {
  const Bystanders bystanders{scheduler};
  const Task<std::thread::id> task = scheduler.launch(after(delay(scheduler, 2ms)), here);
  EXPECT_EQ(game.run_until(task), Status::done);
  EXPECT_EQ(task.get(), here());
  EXPECT_EQ(bystanders.ran(), 0);
}

TEST_P(OwnQueue, RunUntilGivesTheStatusAndReturnsDespiteATaskThatRepostsItself) {
  bool again = true;
  Action repost = [&] {
    if (again) game.post(repost);
  };
  repost();
  EXPECT_EQ(game.run_until({}), Status::done);
  EXPECT_EQ(game.run_until(delay(scheduler, 2ms)), Status::done);
  const Task<> timer = delay(scheduler, 1h);
  game.post([&] { timer.cancel(); });
  EXPECT_EQ(game.run_until(timer), Status::cancelled);
  again = false;
  game.pump();
}

TEST_P(OwnQueue, RunUntilInsideACommandLeavesThatQueue) {
  const Task<> outer = game.launch([&] {
    const Task<> same_queue = game.launch(nothing);
    const Task<> timer = delay(scheduler, 1h);
    game.local().post([timer] { timer.cancel(); });
    EXPECT_EQ(game.run_until(timer), Status::cancelled);
    EXPECT_EQ(same_queue.status(), Status::pending);
  });
  outer.get();
}

TEST_P(HeldUpWithoutWorkers, RunUntilIsRefusedOnAThreadThatDoesNotServeTheQueues) {
  NamedThread audio{scheduler, "Audio"};
  TAKT_EXPECT_MISUSE(audio.run_until({}), "Audio");
}

TEST_P(HeldUpWithoutWorkers, OtherPoolTasksRunOnlyUntilTheEventIsTriggered) {
  const Event loaded{scheduler};
  scheduler.post(high, [&] { loaded.trigger(); });
  const Task<> other = scheduler.launch(nothing);
  scheduler.launch(after(loaded), [&] { delay(scheduler, 2ms).get(); }).get();
  EXPECT_EQ(other.status(), Status::pending);
}

TEST_P(HeldUpWithoutWorkers, ATaskThatWaitsForADelayIsNotBuriedUnderItsOwnWaiter) {
  const Task<> first = scheduler.launch([&] { delay(scheduler, 2ms).wait(); });
  const Task<> second = scheduler.launch([first] { first.get(); });
  EXPECT_EQ(first.wait(), Status::done);
  EXPECT_EQ(second.wait(), Status::done);
}

}  // namespace
}  // namespace takt::test
