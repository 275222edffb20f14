// What becomes of a destroyed named thread's hooks, index, memory and tasks.

#include <optional>
#include <string>

#include "contract.hpp"

namespace takt::test {
namespace {

TAKT_SUITE(DestroyedThread, GameTest, 0, 8);

TEST_P(DestroyedThread, DropsItsHooksAtOnce) {
  const auto window = std::make_shared<int>();
  const Event later{scheduler};
  {
    NamedThread loader{scheduler, "Loader", {.on_wake = [window] {}, .on_start = [window] {}}};
    loader.start();
    loader.post(after(later), must_not_run);
  }
  EXPECT_EQ(window.use_count(), 1);
}

TEST_P(DestroyedThread, LeavesItsIndexAndMemoryToTheNext) {
  const auto come_and_go = [&](int round) {
    NamedThread loader{scheduler, "Loader", {.fallback = round % 2 == 0 ? &game : nullptr}};
    NamedThread helper{scheduler, "Helper", {.fallback = &loader}};
    helper.post(nothing);
    game.pump();
  };
  come_and_go(0);
  come_and_go(1);
  const int limit = scheduler.thread_index_limit();
  const std::size_t before = memory.live_bytes();
  for (int round = 0; round < 3000; ++round) come_and_go(round);
  EXPECT_EQ(scheduler.thread_index_limit(), limit);
  EXPECT_LE(memory.live_bytes(), before);
}

TEST_P(DestroyedThread, PassesNothingElseToTheNext) {
  std::atomic<int> old_wakes = 0;
  {
    NamedThread old{scheduler, "Old", {.on_wake = [&] { ++old_wakes; }}};
    old.request_return();
    old.fail("broken");
  }
  NamedThread next{scheduler, "Next"};
  EXPECT_TRUE(next.healthy());
  EXPECT_EQ(next.error(), "");
  EXPECT_EQ(next.name(), "Next");
  const std::jthread server{[&] {
    next.attach();
    next.run();
  }};
  for (int round = 0; round < 2; ++round, let_others_run())
    EXPECT_EQ(watch(next.fence()), Status::done);
  next.request_return();
  EXPECT_EQ(old_wakes, 0);
}

TEST_P(DestroyedThread, WhatWasBoundForItNeverReachesTheNext) {
  const Event go{scheduler};
  Graph graph{scheduler};
  std::vector<Task<>> strays;
  const auto destroy_after = [&](const std::function<void(NamedThread&)>& use) {
    NamedThread old{scheduler, "Old"};
    use(old);
  };
  destroy_after([&](NamedThread& old) { strays.push_back(old.launch(after(go), must_not_run)); });
  destroy_after(
      [&](NamedThread& old) { strays.push_back(old.local().launch(after(go), must_not_run)); });
  destroy_after([&](NamedThread& old) { graph.add_on(old, must_not_run); });
  destroy_after([&](NamedThread& old) {
    old.start();
    const auto body = [](NamedThread& thread, Task<> awaited) -> Task<> {
      co_await resume_on(thread);
      co_await awaited;
      must_not_run();
    };
    strays.push_back(body(old, go));
  });
  std::optional<NamedThread> dependant;
  destroy_after([&](NamedThread& old) {
    dependant.emplace(scheduler, "Dependant", NamedThreadOptions{.fallback = &old});
  });
  std::array<std::optional<NamedThread>, 5> next;
  for (std::optional<NamedThread>& thread : next) thread.emplace(scheduler, "Next").start();
  const Task<> unserved = dependant->launch(must_not_run);
  strays.push_back(graph.launch());
  go.trigger();
  for (const Task<>& task : strays) EXPECT_EQ(task.wait(), Status::cancelled);
  for (std::optional<NamedThread>& thread : next) EXPECT_EQ(thread->fence().wait(), Status::done);
  EXPECT_EQ(unserved.status(), Status::pending);
}

TEST_P(DestroyedThread, FirstRunsAFiniteBatchButNotAnEndlessChain) {
  int ran = 0;
  std::function<void()> again;
  {
    NamedThread loader{scheduler, "Loader"};
    loader.start();
    loader.post([&] {
      let_others_run();
      for (int i = 0; i < 5000; ++i) loader.post([&] { loader.local().post([&] { ++ran; }); });
    });
    again = [&] { loader.post(std::ref(again)); };
    again();
  }
  EXPECT_EQ(ran, 5000);
}

TEST_P(DestroyedThread, LogsHowManyTasksItCancelled) {
  {
    NamedThread drained{scheduler, "Drained"};
    drained.start();
    drained.post(nothing);
    NamedThread unserved{scheduler, "Unserved"};
    unserved.post(must_not_run);
    unserved.local().launch(must_not_run);
    unserved.launch(must_not_run).cancel();
  }
  EXPECT_EQ(log.count(LogLevel::warning), 1);
  EXPECT_EQ(log.count(LogLevel::warning, "\"Unserved\" cancelled 2 "), 1) << log.text();
}

TEST_P(DestroyedThread, ItsOwnCommandMayDropItsLastOwner) {
  const auto window = std::make_shared<int>();
  for (int round = 0; round < 20; ++round) {
    auto loader = std::make_shared<NamedThread>(
        scheduler, "Loader", NamedThreadOptions{.fallback = &game, .on_wake = [window] {}});
    if (round % 2 == 0) loader->start();
    const Event go{scheduler};
    const Task<> last = loader->launch(after(go), [loader] {});
    const Task<> behind = loader->launch(after(go), must_not_run);
    loader.reset();
    go.trigger();
    EXPECT_EQ(last.wait(), Status::done);
    EXPECT_EQ(behind.wait(), Status::cancelled);
  }
  scheduler.shutdown();
  EXPECT_EQ(window.use_count(), 1);
}

TEST_P(DestroyedThread, ThreadsMayComeAndGoOnSeveralThreadsWhileGamePumps) {
  constexpr int makers = 3;
  const int limit = scheduler.thread_index_limit();
  std::atomic<int> finished = 0;
  const std::jthread making{[&] {
    on_foreign_threads(makers, [&](int maker) {
      for (int round = 0; round < 60; ++round) {
        const std::string name = std::to_string(maker) + '.' + std::to_string(round);
        NamedThread own{scheduler, name, {.fallback = &game}};
        if (round % 8 == 0) own.start();
        const auto is_own = [&] { return own.is_current() && own.name() == name; };
        EXPECT_TRUE(own.launch(is_own).get());
        own.post(nothing);
      }
      ++finished;
    });
  }};
  await([&] {
    game.pump();
    static_cast<void>(scheduler.stats());
    return finished == makers;
  });
  EXPECT_LE(scheduler.thread_index_limit(), limit + makers);
}

TEST_P(DestroyedThread, EveryCommandIsDestroyedWhenThatRacesWithTheFallbacksPump) {
  Lifetime captures;
  std::atomic<bool> is_over = false;
  {
    const std::jthread maker{[&] {
      for (int round = 0; round < 5000; ++round) {
        NamedThread own{scheduler, "Loader", {.fallback = &game}};
        own.post([token = captures.token()] {});
        jitter(round);
      }
      is_over = true;
    }};
    for (int pumps = 1; !is_over; ++pumps) {
      game.pump();
      if (pumps % 64 == 0) std::this_thread::yield();
    }
  }
  EXPECT_EQ(captures.alive(), 0);
}

}  // namespace
}  // namespace takt::test
