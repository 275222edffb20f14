// A named thread's queues: their order, pumps, `run` and the wake hook.

#include <mutex>

#include "contract.hpp"

namespace takt::test {
namespace {

TAKT_SUITE(QueueOrder, GameTest, 0);
TAKT_SUITE(Pump, GameTest, 0);
TAKT_SUITE(RunLoop, GameTest, 0);

TEST_P(QueueOrder, TasksWaitForTheirThreadAndRunInOrder) {
  constexpr int count = 5000;
  Journal journal;
  for (int i = 0; i < count; ++i) {
    const auto step = [&, i] { journal.add(game.is_current() ? i : -1); };
    if (i % 3 == 0) {
      game.launch(step);
    } else {
      game.post(i % 2 == 0 ? normal : background, step);
    }
  }
  let_others_run();
  EXPECT_EQ(journal.steps(), Steps{});
  EXPECT_EQ(game.pump().ran, std::size_t{count});
  EXPECT_EQ(journal.steps(), in_order(count));
}

TEST_P(QueueOrder, APostToOneselfDoesNotOvertakeAnEarlierOneFromElsewhere) {
  Journal journal;
  game.post([&] {
    race({[&] { game.post(journal.step(1)); }});
    game.post(journal.step(2));
  });
  game.post(journal.step(0));
  game.pump();
  game.pump();
  EXPECT_EQ(journal.steps(), in_order(3));
}

TEST_P(QueueOrder, PostsThatHappenOneBeforeAnotherKeepThatOrderAcrossThreads) {
  render.start();
  std::mutex turn;
  int next = 0;
  Steps steps;
  const auto post_next = [&] {
    const std::scoped_lock lock{turn};
    render.post([&steps, step = next++] { steps.push_back(step); });
  };
  on_foreign_threads(3, [&](int) {
    for (int i = 0; i < 1000; ++i) {
      post_next();
      render.post(post_next);
    }
  });
  render.fence().wait();
  render.fence().wait();
  EXPECT_EQ(steps, in_order(6000));
}

TEST_P(QueueOrder, HighOvertakesNormalEvenInTheMiddleOfABatch) {
  render.start();
  for (Executor* queue : std::array<Executor*, 2>{&render, &render.local()}) {
    Journal journal;
    Gate first;
    Gate second;
    queue->post([&] { first.wait(); });
    first.await_arrivals();
    queue->post([&] { second.wait(); });
    queue->post(journal.step(3));
    const Task<> last = queue->launch(journal.step(4));
    queue->post(high, journal.step(0));
    first.open();
    second.await_arrivals();
    queue->post(high, journal.step(1));
    queue->launch(high, journal.step(2));
    second.open();
    last.wait();
    EXPECT_EQ(journal.steps(), in_order(5));
  }
}

TEST_P(QueueOrder, DependantsOfOneTaskAreQueuedInLaunchOrderEvenWhileItEnds) {
  constexpr int count = 200;
  NamedThread opener{scheduler, "Opener"};
  opener.start();
  for (int round = 0; round < 60; ++round) {
    const Event event{scheduler};
    Journal journal;
    for (int i = 0; i < count; ++i) {
      if (i == count / 2) opener.post([event] { event.trigger(); });
      // The later ones are launched while the earlier ones are being queued.
      if (i == count / 2 + round % 3) watch(event);
      game.post(after(event), journal.step(i));
    }
    game.launch(after(event), nothing).wait();
    ASSERT_EQ(journal.steps(), in_order(count));
  }
}

TEST_P(QueueOrder, ATaskThatIsNotReadyHoldsUpNeitherTheQueueNorAFence) {
  const Event event{scheduler};
  Journal journal;
  const Task<> held = render.launch(after(event), journal.step(1));
  render.post(journal.step(0));
  render.start();
  EXPECT_EQ(render.fence().wait(), Status::done);
  EXPECT_EQ(journal.steps(), in_order(1));
  event.trigger();
  held.wait();
  EXPECT_EQ(journal.steps(), in_order(2));
}

TEST_P(QueueOrder, AnyNumberOfThreadsEachRunTheirOwnTasks) {
  std::vector<std::unique_ptr<NamedThread>> threads;
  Task<> chain;
  int current = 0;
  for (int i = 0; i < 70; ++i) {
    NamedThread& thread = *threads.emplace_back(std::make_unique<NamedThread>(scheduler, "Twin"));
    thread.start();
    chain = thread.launch(after(chain), [&] {
      if (thread.is_current() && !game.is_current()) ++current;
    });
  }
  chain.wait();
  EXPECT_EQ(current, 70);
  EXPECT_EQ(threads[0]->name(), "Twin");
}

TEST_P(Pump, ReturnsAtOnceWhenIdle) {
  const PumpResult result = game.pump();
  EXPECT_EQ(result.ran, 0U);
  EXPECT_FALSE(result.more);
}

TEST_P(Pump, RunsOnlyWhatWasQueuedOnEntry) {
  bool repost = true;
  const std::function<void(Executor*, TaskOptions)> post = [&](Executor* to, TaskOptions options) {
    if (repost) to->post(options, [&, to, options] { post(to, options); });
  };
  post(&game, normal);
  post(&game.local(), high);
  post(&render, normal);
  for (const bool more : {true, true, false}) {
    repost = more;
    const PumpResult result = game.pump();
    EXPECT_EQ(result.ran, 3U);
    EXPECT_EQ(result.more, more);
  }
}

TEST_P(Pump, AHighTaskThatRepostsItselfStarvesNobody) {
  const std::function<void()> again = [&] { game.post(high, again); };
  again();
  const Task<> fence = game.fence();
  EXPECT_TRUE(game.pump().more);
  EXPECT_EQ(fence.status(), Status::done);
  scheduler.shutdown({.cancel = true});
}

TEST_P(Pump, StartsNoTaskAfterItsBudgetIsSpent) {
  Journal journal;
  for (int i = 0; i < 3; ++i) {
    game.post([&, i] {
      const auto start = std::chrono::steady_clock::now();
      await([&] { return std::chrono::steady_clock::now() - start > 2ms; });
      journal.add(i);
    });
  }
  EXPECT_EQ(game.pump({.budget = 0ms}).ran, 0U);
  const PumpResult first = game.pump({.budget = 2ms});
  EXPECT_LE(first.ran, 1U);
  EXPECT_TRUE(first.more);
  EXPECT_EQ(game.pump({.budget = 1h}).ran, 3 - first.ran);
  EXPECT_EQ(journal.steps(), in_order(3));
}

TEST_P(Pump, TheLocalQueueCanBePumpedAloneEvenFromAMainTask) {
  Journal journal;
  game.post([&] {
    game.local().post(journal.step(1));
    EXPECT_EQ(game.local().pump().ran, 1U);
    journal.add(2);
  });
  game.post(journal.step(3));
  game.local().post(journal.step(0));
  EXPECT_EQ(game.local().pump().ran, 1U);
  game.pump();
  EXPECT_EQ(journal.steps(), in_order(4));
}

TEST_P(RunLoop, AnEarlyRequestIsKeptAndHonouredOnceIdle) {
  Journal journal;
  game.request_return();
  game.post([&] { game.local().post([&] { render.post(journal.step(0)); }); });
  game.run();
  EXPECT_EQ(journal.steps(), in_order(1));
}

TEST_P(RunLoop, SleepsForMoreUntilAskedAndARequestCountsOnce) {
  game.request_return();
  game.run();
  std::atomic<bool> asked = false;
  const std::jthread other{[&] {
    for (Executor* queue : std::array<Executor*, 4>{&game, &game.local(), &render, &scheduler}) {
      let_others_run();
      watch(queue->launch(nothing));
    }
    let_others_run();
    asked = true;
    game.request_return();
  }};
  game.run();
  EXPECT_TRUE(asked);
}

class WakeHookTest : public SchedulerTest {
 protected:
  WakeHookTest() { ui.attach(); }

  Counter wakes;
  NamedThread ui{scheduler, "Ui", {.on_wake = [this] { wakes.add(); }}};
};
TAKT_SUITE(WakeHook, WakeHookTest, 0);

TEST_P(WakeHook, IsCalledOnceBetweenTwoPumps) {
  for (int round = 1; round <= 3; ++round) {
    EXPECT_EQ(wakes.value(), round - 1);
    race({[&] { ui.post(nothing); }, [&] { ui.local().post(high, nothing); }});
    ui.launch(nothing);
    EXPECT_EQ(wakes.value(), round);
    EXPECT_EQ(ui.pump().ran, 3U);
  }
}

TEST_P(WakeHook, IsCalledForADependantAndForAThreadThatFallsBack) {
  const Event event{scheduler};
  ui.post(after(event), nothing);
  EXPECT_EQ(wakes.value(), 0);
  event.trigger();
  EXPECT_EQ(wakes.value(), 1);
  ui.pump();
  NamedThread render{scheduler, "Render", {.fallback = &ui}};
  render.post(nothing);
  EXPECT_EQ(wakes.value(), 2);
  EXPECT_EQ(ui.pump().ran, 1U);
}

TEST_P(WakeHook, IsEnoughToDriveAnEventLoop) {
  constexpr int count = 3000;
  int ran = 0;
  const std::jthread poster{[&] {
    for (int i = 0; i < count; ++i) {
      jitter(i);
      // With 0 workers, the pool's tasks need a pump too.
      scheduler.post([&] { ui.post([&] { ++ran; }); });
    }
  }};
  int seen = 0;
  while (ran < count) {
    wakes.await(++seen);
    ui.pump();
  }
  EXPECT_EQ(ran, count);
  scheduler.shutdown();
}

}  // namespace
}  // namespace takt::test
