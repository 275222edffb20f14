// Who serves a named thread: attaching, starting, stopping and falling back.

#include <algorithm>
#include <optional>

#include "contract.hpp"

namespace takt::test {
namespace {

TAKT_SUITE(Attach, SchedulerTest, 0);
TAKT_SUITE(StartAndStop, GameTest, 0);
TAKT_SUITE(Fallback, GameTest, 0);
TAKT_SUITE(Health, GameTest, 0);

TEST_P(Attach, MakesTheCallerCurrentUntilItDetaches) {
  NamedThread game{scheduler, "Game"};
  EXPECT_FALSE(game.is_current());
  game.attach();
  EXPECT_TRUE(game.is_current());
  race({[&] { EXPECT_FALSE(game.is_current()); }});
  game.detach();
  EXPECT_FALSE(game.is_current());
}

TEST_P(Attach, WorkWaitsWhileNobodyServesIt) {
  NamedThread game{scheduler, "Game"};
  const Task<std::thread::id> task = game.launch(here);
  EXPECT_EQ(task.wait_for(2ms), Status::pending);
  game.attach();
  EXPECT_EQ(task.get(), here());
}

TEST_P(Attach, AThreadThatEndsDetachesItself) {
  NamedThread game{scheduler, "Game"};
  Journal journal;
  for (int i = 0; i < 3; ++i) {
    race({[&] {
      game.attach();
      game.pump();
      game.post(journal.step(i));
    }});
  }
  game.attach();
  game.pump();
  EXPECT_EQ(journal.steps(), in_order(3));
}

TEST_P(Attach, DestroyingTheNameFreesTheThreadForAnother) {
  for (int i = 0; i < 3; ++i) {
    NamedThread game{scheduler, "Game"};
    game.attach();
    EXPECT_EQ(game.launch(here).get(), here());
  }
}

TEST_P(StartAndStop, StartReturnsOnceTheThreadIsSetUpAndAttached) {
  std::thread::id set_up_on;
  NamedThread audio{scheduler, "Audio", {.on_start = [&] {
                      let_others_run();
                      set_up_on = here();
                    }}};
  const Task<std::thread::id> early = audio.launch([&] { return set_up_on; });
  audio.start();
  EXPECT_NE(set_up_on, std::thread::id{});
  EXPECT_EQ(std::ranges::count(scheduler.threads(), "Audio", &ThreadInfo::name), 1);
  EXPECT_EQ(early.get(), audio.launch(here).get());
  EXPECT_NE(early.get(), here());
}

TEST_P(StartAndStop, StopWaitsForWhatIsQueued) {
  render.start();
  std::atomic<int> ran = 0;
  render.post(let_others_run);
  for (int i = 0; i < 100; ++i) {
    render.post([&] { ran += game.is_current() ? 0 : 1; });
    render.local().post([&] { ran += game.is_current() ? 0 : 1; });
  }
  render.stop();
  EXPECT_EQ(ran, 200);
  EXPECT_EQ(std::ranges::count(scheduler.threads(), "Render", &ThreadInfo::name), 0);
  render.stop();
}

TEST_P(StartAndStop, StopServesTheCallersQueuesMeanwhile) {
  render.start();
  const Task<> needs_game = render.launch([&] { game.launch(nothing).wait(); });
  render.stop();
  EXPECT_EQ(needs_game.status(), Status::done);
}

TEST_P(StartAndStop, StopIsNotStarvedByATaskThatRepostsItself) {
  std::function<void()> again = [&] { render.post(again); };
  render.start();
  render.post(again);
  render.stop();
  EXPECT_TRUE(game.pump().more);
  scheduler.shutdown({.cancel = true});
}

TEST_P(StartAndStop, OrderHoldsAcrossHandOversWhilePostsRace) {
  constexpr int each = 4000;
  std::array<Steps, 4> seen;
  std::atomic<int> posting = 4;
  const std::jthread posters{[&] {
    on_foreign_threads(4, [&](int poster) {
      Executor& queue = poster % 2 == 0 ? static_cast<Executor&>(render) : render.local();
      Steps& steps = seen.at(static_cast<std::size_t>(poster));
      for (int i = 0; i < each; ++i) {
        queue.post(poster < 2 ? normal : high,
                   [&, i] { steps.push_back(render.is_current() ? i : -1); });
        if (i % 200 == 0) queue.launch(nothing).wait_for(200us);
      }
      --posting;
    });
  }};
  for (int round = 0; posting > 0 || round < 10; ++round) {
    render.start();
    game.pump();
    render.stop();
    game.pump({.budget = (round % 4) * 10us});
  }
  game.pump();
  for (const Steps& steps : seen) EXPECT_EQ(steps, in_order(each));
}

TEST_P(StartAndStop, AStartFromElsewhereWaitsForTheFallbacksPresentTask) {
  Journal journal;
  std::jthread starter;
  render.post([&] {
    starter = std::jthread{[&] { render.start(); }};
    let_others_run();
    journal.add(0);
  });
  render.post(journal.step(1));
  game.pump();
  starter.join();
  render.fence().wait();
  EXPECT_EQ(journal.steps(), in_order(2));
}

TEST_P(StartAndStop, SeveralThreadsMayStopItAtOnce) {
  for (int round = 0; round < 10; ++round) {
    render.start();
    const Task<> queued = render.launch([round] { jitter(round * 31); });
    on_foreign_threads(3, [&](int) {
      render.stop();
      EXPECT_EQ(queued.status(), Status::done);
    });
  }
}

TEST_P(StartAndStop, TheDestructorStopsThenCancelsWhatArrivesLater) {
  const Event event{scheduler};
  Task<> queued;
  Task<> late;
  {
    NamedThread audio{scheduler, "Audio", {.fallback = &game}};
    audio.start();
    audio.post(let_others_run);
    queued = audio.launch(nothing);
    late = audio.launch(after(event), must_not_run);
  }
  EXPECT_EQ(queued.status(), Status::done);
  event.trigger();
  EXPECT_EQ(late.wait(), Status::cancelled);
}

TEST_P(StartAndStop, TheDestructorCancelsWhatNobodyServed) {
  Lifetime capture;
  Task<> queued;
  {
    NamedThread audio{scheduler, "Audio"};
    audio.local().post([token = capture.token()] { must_not_run(); });
    queued = audio.launch(must_not_run);
  }
  EXPECT_EQ(queued.status(), Status::cancelled);
  EXPECT_EQ(capture.alive(), 0);
}

TEST_P(Fallback, ServesBothQueuesAndIsCurrentOnlyInsideThem) {
  const auto both_current = [&] { return render.is_current() && game.is_current(); };
  const Task<bool> main = render.launch(both_current);
  const Task<bool> local = render.local().launch(both_current);
  const Task<bool> own = game.launch(both_current);
  EXPECT_EQ(game.pump().ran, 3U);
  EXPECT_TRUE(main.get());
  EXPECT_TRUE(local.get());
  EXPECT_FALSE(own.get());
  EXPECT_FALSE(render.is_current());
}

TEST_P(Fallback, GivesWayToAThreadAndTakesOverAgain) {
  for (int round = 0; round < 3; ++round) {
    EXPECT_EQ(render.launch(here).get(), here());
    render.start();
    EXPECT_NE(render.launch(here).get(), here());
    render.stop();
  }
}

TEST_P(Fallback, TheQueuesStayDistinct) {
  const Task<bool> nested = game.launch([&] {
    return render
        .launch([&] { return render.local().launch([&] { return render.is_current(); }).get(); })
        .get();
  });
  EXPECT_TRUE(nested.get());
  EXPECT_EQ(render.launch([&] { return game.fence().wait(); }).get(), Status::done);
}

TEST_P(Fallback, AChainLeadsToTheNearestThreadThatIsServed) {
  NamedThread rhi{scheduler, "Rhi", {.fallback = &render}};
  const auto rhi_thread = [&] {
    return rhi.launch([&] { return rhi.is_current() ? here() : std::thread::id{}; }).get();
  };
  EXPECT_EQ(rhi_thread(), here());
  render.start();
  const std::thread::id render_thread = render.launch(here).get();
  EXPECT_EQ(rhi_thread(), render_thread);
  rhi.start();
  EXPECT_NE(rhi_thread(), render_thread);
  render.stop();
  EXPECT_NE(rhi_thread(), here());
  rhi.stop();
  EXPECT_EQ(rhi_thread(), here());
}

TEST_P(Fallback, ASleepingOneIsWokenWhenTheThreadDetaches) {
  Gate attached;
  const std::jthread other{[&] {
    render.attach();
    attached.wait();
    let_others_run();
    render.detach();
  }};
  attached.await_arrivals();
  const Task<std::thread::id> task = render.launch(here);
  attached.open();
  EXPECT_EQ(task.get(), here());
}

TEST_P(Fallback, ItMayBeDestroyedFirst) {
  std::optional<NamedThread> middle{std::in_place, scheduler, "Middle"};
  NamedThread last{scheduler, "Last", {.fallback = &*middle}};
  middle.reset();
  const Task<> task = last.launch(nothing);
  last.start();
  EXPECT_EQ(task.wait(), Status::done);
}

TEST_P(Health, FailReleasesWaitersEvenIfTheThreadIsStuck) {
  render.start();
  EXPECT_TRUE(render.healthy());
  EXPECT_EQ(render.error(), "");
  Gate stuck;
  Lifetime capture;
  render.post([&] { stuck.wait(); });
  render.post([token = capture.token()] { must_not_run(); });
  const Task<> queued = render.launch(must_not_run);
  const Task<> queued_locally = render.local().launch(high, must_not_run);
  stuck.await_arrivals();
  const std::jthread watchdog{[&] {
    let_others_run();
    render.fail("GPU hang");
  }};
  EXPECT_EQ(queued.wait(), Status::failed);
  EXPECT_EQ(queued_locally.wait(), Status::failed);
  EXPECT_FALSE(render.healthy());
  EXPECT_EQ(render.error(), "GPU hang");
  EXPECT_EQ(render.fence().wait(), Status::failed);
  stuck.open();
  scheduler.shutdown();
  EXPECT_EQ(capture.alive(), 0);
}

TEST_P(Health, TheFirstFailureStandsUntilAStartRevivesTheThread) {
  render.start();
  for (int round = 0; round < 3; ++round) {
    render.fail("first");
    render.fail("second");
    EXPECT_EQ(render.error(), "first");
    EXPECT_EQ(render.launch(must_not_run).wait(), Status::failed);
    render.start();
    EXPECT_TRUE(render.healthy());
    EXPECT_EQ(render.error(), "");
    EXPECT_NE(render.launch(here).get(), here());
  }
}

TEST_P(Health, EveryTaskEndsWhenAFailureRacesWithPosts) {
  for (int round = 0; round < 20; ++round) {
    render.start();
    std::vector<Task<>> tasks(300);
    int ran = 0;
    race({[&] {
            for (Task<>& task : tasks) task = render.launch([&] { ++ran; });
          },
          [&] {
            jitter(round * 13);
            render.fail("lost");
          }});
    const auto done = std::ranges::count(tasks, Status::done, &Task<>::wait);
    EXPECT_EQ(done, ran);
    EXPECT_EQ(done + std::ranges::count(tasks, Status::failed, &Task<>::status), 300);
  }
}

}  // namespace
}  // namespace takt::test
