#include <cstdint>
#include <optional>
#include <set>

#include "inspect.hpp"

namespace takt::test {
namespace {

class ShuffleTest : public ConfigTest {
 protected:
  Config seeded(std::uint64_t seed) {
    Config settings = config();
    settings.shuffle_seed = seed;
    settings.shuffle_patience = Duration::forever();
    return settings;
  }

  /// Who did what in a program that uses every kind of work. Nothing guards it but the turns.
  std::string order_with(std::uint64_t seed) {
    std::string order;
    Scheduler scheduler{seeded(seed)};
    const auto step = [&](char name) {
      return [&, name] { order += name + std::to_string(scheduler.thread_index().value_or(-1)); };
    };
    NamedThread game{scheduler, "Game"};
    NamedThread render{scheduler, "Render", {.fallback = &game}};
    game.attach();
    render.start();
    TaskGroup group{scheduler};
    Pipe pipe{scheduler, {.width = 2}};
    for (int i = 0; i < 3; ++i) {
      const Task<> task = group.launch(step('t'));
      group.post(background, step('b'));
      group.post([&] { join(scheduler, step('l'), step('r')); });
      group.post([&] { pipe.launch(step('p')).wait(); });
      render.post(after(task), step('R'));
      render.post([&] { game.launch(step('G')).wait(); });
      parallel_for(scheduler, 4, [&](std::size_t) { step('f')(); });
      launch_for(scheduler, 4, [&](Chunk) { step('c')(); }).wait();
    }
    group.wait();
    render.stop();
    scheduler.set_workers(workers() + 1);
    for (int i = 0; i < 3; ++i) scheduler.post(step('s'));
    scheduler.shutdown();
    return order;
  }
};

TAKT_SUITE(ASeed, ShuffleTest, 0);
TAKT_SUITE(ASeedWithWorkers, ShuffleTest, 1, 8);

TEST_P(ASeed, RepeatsItsOrderAndOthersGiveOthers) {
  const std::size_t seeds = workers() <= 8 ? 12 : 2;
  std::set<std::string> orders;
  for (std::uint64_t seed = 0; seed < seeds; ++seed) {
    const std::string order = order_with(seed);
    EXPECT_EQ(order_with(seed), order) << "seed " << seed;
    orders.insert(order);
  }
  EXPECT_GT(orders.size(), seeds / 2);
  EXPECT_EQ(log.text(), "");
}

TEST_P(ASeed, LetsOneThreadRunAtATime) {
  Scheduler scheduler{seeded(1)};
  std::atomic<int> inside = 0;
  TaskGroup group{scheduler};
  const auto alone = [&] {
    EXPECT_EQ(++inside, 1);
    std::this_thread::yield();
    --inside;
  };
  for (int i = 0; i < 200; ++i) {
    group.post(alone);
    alone();
  }
}

TEST_P(ASeedWithWorkers, FindsEveryOrderOfThreeIndependentTasks) {
  std::set<Steps> orders;
  for (std::uint64_t seed = 0; seed < 300 && orders.size() < 6; ++seed) {
    Scheduler scheduler{seeded(seed)};
    NamedThread render{scheduler, "Render"};
    render.start();
    Journal journal;
    const Task<> first = scheduler.launch(journal.step(0));
    const Task<> second = render.launch(journal.step(1));
    const Task<> third = scheduler.launch(journal.step(2));
    when_all(scheduler, first, second, third).wait();
    orders.insert(journal.steps());
  }
  EXPECT_EQ(orders.size(), 6U);
}

TEST_P(ASeedWithWorkers, LetsOthersRunThroughABlockingScopeAndThreadsPostAsTheyEnd) {
  for (std::uint64_t seed = 0; seed < 10; ++seed) {
    std::optional<Scheduler> scheduler;
    Config settings = seeded(seed);
    settings.on_thread_end = [&](const ThreadInfo&) { scheduler->post(must_not_run); };
    scheduler.emplace(settings);
    Counter met;
    const auto meet = [&] {
      const BlockingScope outer;
      {
        const BlockingScope inner;
      }
      scheduler->post(nothing);
      met.add();
      met.await(2);
    };
    when_all(*scheduler, scheduler->launch(meet), scheduler->launch(meet)).wait();
    scheduler->shutdown();
    EXPECT_EQ(met.value(), 2);
  }
}

TEST_P(ASeedWithWorkers, GoesOnAndSaysSoWhenAThreadBlocksOutsideTakt) {
  Config settings = seeded(1);
  settings.shuffle_patience = 1ms;
  Scheduler scheduler{settings};
  Counter met;
  scheduler.post([&] {
    met.add();
    met.await(2);
  });
  met.add();
  met.await(2);
  scheduler.shutdown();
  EXPECT_EQ(log.count(LogLevel::warning, "shuffle_patience"), 1);
}

}  // namespace
}  // namespace takt::test
