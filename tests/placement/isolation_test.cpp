#include <cstddef>

#include "placement/fake_machine.hpp"
#include "placement/printers.hpp"

namespace takt::test {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;

// What Isolate says, with Render started before Game.
std::string choice(const std::vector<Core>& list) {
  FakeMachine machine{Topology{list}};
  machine.start(ThreadRole::named, "Render");
  machine.attach("Game");
  return machine.placement->isolate().message;
}

TEST(Isolate, SaysWhatItChoseOnSmallMachines) {
  EXPECT_THAT(choice(cores(1)), HasSubstr("the workers on CPU 0. There is no other CPU"));
  EXPECT_THAT(
      choice(cores(1, 2)),
      HasSubstr("Game on CPU 0; Render on CPU 0; the workers on CPU 1. There is one physical"));
  EXPECT_THAT(
      choice(cores(2, 2)),
      HasSubstr(
          "Game on CPUs 0-1; Render on CPUs 0-1; the workers on CPUs 2-3. There are too few"));
  EXPECT_EQ(choice(cores(3)), "Isolated: Game on CPU 0; Render on CPU 1; the workers on CPU 2.");
}

TEST(Isolate, GivesGameTheBestCore) {
  std::vector<Core> list = cores(6);
  for (Core& core : list) core.kind = CoreKind::performance;
  list[0].kind = CoreKind::efficiency;
  EXPECT_THAT(choice(list), HasSubstr("Game on CPU 1; Render on CPU 2"));
  list[3].rank = 1;
  EXPECT_THAT(choice(list), HasSubstr("Game on CPU 3; Render on CPU 1"));
  list[0].cache_bytes = list[5].cache_bytes = 96;
  EXPECT_THAT(choice(list), HasSubstr("Game on CPU 5; Render on CPU 3"));
}

TEST(Isolate, SeparatesWholeCoresOnAnyMachineWithTwo) {
  for (const int count : {2, 3, 4, 5, 8, 48}) {
    for (const int named : {0, 1, 2, 3, 7}) {
      SCOPED_TRACE(std::to_string(count) + " cores, named threads: " + std::to_string(named));
      const Topology topology{cores(count, 2, 3)};
      FakeMachine machine{topology};
      machine.start_workers(4);
      std::vector<ThreadId> ids(static_cast<std::size_t>(named));
      for (ThreadId& id : ids) id = machine.start(ThreadRole::named, "Named").os_id;

      const CpuSet workers = machine.placement->isolate().cpus;
      EXPECT_GE(workers.count(), count / 2 * 2);
      EXPECT_LT(workers.count(), count * 2);
      EXPECT_EQ(std::ssize(topology.within(workers).cores()) * 2, workers.count());
      for (const std::string& mask : machine.worker_masks())
        EXPECT_EQ(cpus(mask) - workers, CpuSet{});
      for (const ThreadId id : ids) {
        EXPECT_EQ(machine.kernel.masks[id].count(), 2);
        EXPECT_EQ(machine.kernel.masks[id] & workers, CpuSet{});
        EXPECT_EQ(machine.mask(id) == machine.mask(ids[0]), id == ids[0] || count == 2);
      }
    }
  }
}

TEST(Isolate, FollowsTheNamedThreadsAndTheProcessMask) {
  FakeMachine machine{Topology{cores(6)}};
  machine.start_workers(2);
  const ThreadInfo game = machine.attach("Game");
  EXPECT_THAT(machine.placement->isolate(), applied(cpus("1-5"), 3));

  const ThreadInfo render = machine.start(ThreadRole::named, "Render");
  EXPECT_EQ(machine.mask(render.os_id), "1");
  EXPECT_THAT(machine.worker_masks(), Each("2-5"));
  EXPECT_EQ(machine.worker_limit, 4);

  EXPECT_THAT(machine.placement->set_process_affinity(cpus("2-5")).message,
              HasSubstr("Game on CPU 2"));
  EXPECT_EQ(machine.mask(game.os_id), "2");
  EXPECT_THAT(machine.worker_masks(), Each("4-5"));

  machine.placement->thread_leaving(render);
  EXPECT_THAT(machine.worker_masks(), Each("3-5"));
  EXPECT_EQ(machine.worker_limit, 3);
}

TEST(Isolate, ReplacesEarlierPinsAndYieldsToLaterOnes) {
  FakeMachine machine{Topology{cores(4)}};
  machine.start_workers(1);
  const ThreadInfo game = machine.attach("Game");
  machine.pin(game, {3});
  machine.placement->isolate();
  machine.placement->pin_workers({2});
  EXPECT_EQ(machine.mask(game.os_id), "0");
  EXPECT_THAT(machine.worker_masks(), Each("2"));
  EXPECT_THAT(machine.placement->unpin({game.index, "Game"}), applied(cpus("0-3"), 1));
  EXPECT_THAT(machine.placement->unpin_all(), applied(cpus("0-3"), 1));
}

TEST(Isolate, WorkersAreApartOnlyWhileNoNamedThreadCanBeOnTheirCpus) {
  FakeMachine machine{Topology{cores(4)}};
  machine.start_workers(1);
  const ThreadInfo game = machine.attach("Game");
  machine.placement->isolate();
  EXPECT_TRUE(machine.workers_are_apart);
  machine.pin(game, {3});
  EXPECT_FALSE(machine.workers_are_apart);
  machine.placement->pin_workers({1, 2});
  EXPECT_TRUE(machine.workers_are_apart);
  const ThreadInfo audio = machine.attach("Audio");
  EXPECT_FALSE(machine.workers_are_apart);
  machine.placement->thread_leaving(audio);
  EXPECT_TRUE(machine.workers_are_apart);
  machine.placement->release();
  EXPECT_FALSE(machine.workers_are_apart);
}

TEST(CacheGroups, IsolatedWorkersEachStayUnderOneCache) {
  FakeMachine machine{Topology{cores(6, 1, 3)}};
  const ThreadInfo game = machine.attach("Game");
  machine.start_workers(6);
  machine.start(ThreadRole::standby, "standby");
  machine.placement->isolate();
  EXPECT_THAT(machine.worker_masks(), ElementsAre("1-2", "1-2", "3-5", "3-5", "3-5", "1-5", "1-5"));
  EXPECT_EQ(machine.cache_groups[game.index], 0);
  EXPECT_EQ(machine.cache_groups[1], 0);
  EXPECT_EQ(machine.cache_groups[2], 1);
  EXPECT_EQ(machine.cache_groups[5], std::nullopt);
}

TEST(CacheGroups, AreToldForAnyMaskUnderOneCacheAndTakenBack) {
  FakeMachine machine{Topology{cores(6, 1, 3)}};
  machine.placement->pin_workers({4, 5});
  machine.start_workers(1);
  EXPECT_EQ(machine.cache_groups[0], 1);
  machine.placement->pin_workers({2, 3});
  EXPECT_EQ(machine.cache_groups[0], std::nullopt);
  machine.placement->pin_workers({2});
  machine.placement->release();
  EXPECT_EQ(machine.cache_groups[0], std::nullopt);
}

}  // namespace
}  // namespace takt::test
