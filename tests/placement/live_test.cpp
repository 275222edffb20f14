#include <atomic>
#include <cstddef>
#include <list>
#include <thread>

#include "console/console_fixture.hpp"
#include "placement/live_fixture.hpp"
#include "support/gate.hpp"
#include "support/misuse.hpp"

namespace takt::test {
namespace {

using testing::_;
using testing::Contains;
using testing::Each;
using testing::Field;

TEST_F(Live, PinsOnlyTheWorkersAndResetsThem) {
  EXPECT_THAT(placement->pin_workers(last | CpuSet{5000}), applied(last, 3, "CPU 5000"));
  EXPECT_EQ(mask_in(scheduler), last);
  EXPECT_EQ(mask_in(render), launch);
  EXPECT_EQ(own_mask(), launch);
  EXPECT_EQ(log.count(LogLevel::info, "Pinned 3 workers"), 1);

  EXPECT_THAT(placement->pin_workers({5000}), refused(launch.to_string()));
  EXPECT_EQ(mask_in(scheduler), last);
  EXPECT_EQ(log.count(LogLevel::warning), 1);

  EXPECT_THAT(placement->reset_workers(), applied(launch, 3));
  EXPECT_EQ(mask_in(scheduler), launch);
}

TEST_F(Live, CpusOnBothSidesOfAWordBoundaryCanBeReached) {
  for (const int cpu : ((launch & CpuSet{31, 32, 63, 64}) | first | last).to_vector()) {
    EXPECT_THAT(placement->pin(game, {cpu}), applied({cpu}, 1));
    EXPECT_EQ(own_mask(), CpuSet{cpu});
  }
}

TEST_F(Live, OnlyAsManyWorkersRunAsTheyHaveCpus) {
  placement->pin_workers(last);
  Gate gate;
  TaskGroup group{scheduler};
  for (int i = 0; i < 3; ++i) group.post([&] { gate.wait(); });
  gate.await_arrivals(1);
  let_others_run();
  EXPECT_EQ(gate.arrivals(), 1);
  EXPECT_EQ(scheduler.workers(), 3);

  placement->reset_workers();
  gate.await_arrivals(3);
  gate.open();
}

TEST_F(Live, WorkersStartedByAPinnedThreadGetTheirOwnMask) {
  placement->pin(game, first);
  scheduler.set_workers(5);
  for (const PlacedThread& thread : placement->threads()) {
    EXPECT_EQ(thread.cpus, thread.name == "Game" ? first : launch) << thread.name;
  }
  scheduler.set_workers(6);
  EXPECT_THAT(placement->pin_workers(last), applied(last, 6));
  scheduler.set_workers(8);
  for (const PlacedThread& thread : placement->threads()) {
    EXPECT_EQ(thread.cpus == last, thread.role == ThreadRole::worker) << thread.name;
  }
}

TEST_F(Live, AStandbyThreadIsPinnedWithTheWorkersAndFreedWithThem) {
  placement->pin_workers(last);
  Gate gate;
  TaskGroup group{scheduler};
  for (int i = 0; i < 3; ++i) {
    group.post([&] {
      const BlockingScope blocking;
      gate.wait();
    });
  }
  gate.await_arrivals(3);
  EXPECT_EQ(mask_in(scheduler), last);
  EXPECT_THAT(placement->threads(), Contains(Field(&PlacedThread::role, ThreadRole::standby)));
  EXPECT_THAT(placement->reset_workers(), applied(launch, 6));  // a standby thread for each
  EXPECT_EQ(mask_in(scheduler), launch);
  gate.open();
}

TEST_F(Live, APinLastsAcrossARestartAndEndsWithADetach) {
  placement->pin(game, first);
  placement->pin(render, last);
  render.stop();
  render.start();
  EXPECT_EQ(mask_in(render), last);

  render.stop();
  placement->unpin(render);
  render.start();
  EXPECT_EQ(mask_in(render), launch);

  game.detach();
  EXPECT_EQ(own_mask(), launch);
}

TEST_F(Live, AnotherSchedulersThreadCannotBePinned) {
  Scheduler other{{.workers = 0}};
  const NamedThread stranger{other, "Stranger"};
  TAKT_EXPECT_MISUSE(placement->pin(stranger, first), "another scheduler");
}

TEST_F(Live, IsolateSharesNoCoreBetweenNamedThreadsAndWorkers) {
  const Topology machine = Topology::detect().within(launch);
  if (machine.cores().size() < 2) GTEST_SKIP() << "it needs two cores";
  const PlacementResult result = placement->isolate();
  EXPECT_THAT(result, applied(launch - own_mask() - mask_in(render), 5, "Game on"));
  EXPECT_THAT(machine.cores(), Contains(Field(&Core::cpus, own_mask())));
  EXPECT_THAT(machine.cores(), Contains(Field(&Core::cpus, mask_in(render))));
  EXPECT_EQ(mask_in(scheduler) - result.cpus, CpuSet{});
  EXPECT_EQ(placement->process_affinity(), launch);
}

TEST_F(Live, ReservedCoresAreGivenBackInSteps) {
  const Topology machine = Topology::detect().within(launch);
  for (const int count : {4, 2, 1, 0}) {
    const CpuSet left = machine.without_last_cores(count);
    EXPECT_THAT(placement->reserve_cores(count), applied(left, _));
    EXPECT_THAT(placement->threads(), Each(Field(&PlacedThread::cpus, left)));
    EXPECT_EQ(own_mask(), left);
  }
}

TEST_F(Live, APinSurvivesAChangeOfTheProcessMask) {
  placement->pin(render, last);
  placement->set_process_affinity(first);
  EXPECT_EQ(mask_in(render), first);
  placement->set_process_affinity(launch);
  EXPECT_EQ(mask_in(render), last);
  EXPECT_EQ(own_mask(), launch);
}

TEST_F(Live, TheProcessMaskReachesThreadsThatComeAndGo) {
  for (int round = 0; round < 20; ++round) {
    // Some end at once and some stay, and all are started while the mask changes.
    Gate end;
    std::atomic<bool> changed = false;
    std::list<std::thread> threads;
    std::thread starter{[&] {
      while (!changed && threads.size() < 80) {
        // Not detached: if the thread is just ending, MinGW's winpthreads 10 gives its record to
        // the next thread while it is still in use, which corrupts the heap.
        threads.emplace_back([] {});
        threads.emplace_back([&] { end.wait(); });
      }
    }};
    end.await_arrivals(1);
    const CpuSet& mask = round % 2 == 0 ? first : last;
    Task<PlacementResult> task =
        scheduler.launch([&] { return placement->set_process_affinity(mask); });
    task.wait_for(Duration::forever());
    changed = true;
    EXPECT_THAT(task.get(), applied(mask, _));
    starter.join();
    EXPECT_THAT(placement->threads(), Each(Field(&PlacedThread::cpus, mask)));
    end.open();
    for (std::thread& thread : threads) thread.join();
  }
}

TEST_F(Live, RequestsMayRaceWithThreadsThatStartAndStop) {
  constexpr int rounds = 15;
  std::thread requester{[&] {
    for (int i = 0; i < rounds; ++i) {
      EXPECT_TRUE(placement->isolate().ok);
      EXPECT_TRUE(placement->pin_workers(i % 2 == 0 ? first : launch).ok);
    }
  }};
  std::thread grower{[&] {
    for (int i = 0; i < rounds; ++i) scheduler.set_workers(4 + i);
  }};
  for (int i = 0; i < rounds; ++i) {
    render.stop();
    render.start();
  }
  grower.join();
  requester.join();
  placement->unpin_all();
  EXPECT_THAT(placement->threads(), Each(Field(&PlacedThread::cpus, launch)));
}

TEST_F(Live, TheConsoleDrivesIt) {
  Console console{scheduler};
  add_commands(console, *placement);
  EXPECT_THAT(console.execute("massapi.PinTaskWorkers " + last.to_mask()), says("3 workers"));
  EXPECT_EQ(mask_in(scheduler), last);
  EXPECT_THAT(console.execute("PinThread render " + first.to_string()), says());
  EXPECT_EQ(mask_in(render), first);
  EXPECT_THAT(console.execute("ListThreads"), says("Render", "<task-worker>"));
  EXPECT_THAT(console.execute("Topology"), says("3 workers"));
  EXPECT_THAT(console.execute("GetProcessAffinity"), says(launch.to_mask()));
}

TEST(Launch, NothingGoesBeyondTheMaskThatTheProcessStartedWith) {
  const CpuSet all = own_mask();
  const std::vector<int> list = all.to_vector();
  if (list.size() < 2) GTEST_SKIP() << "it needs two CPUs";
  const CpuSet given{list[list.size() < 6 ? 1 : 2], list[list.size() < 6 ? 1 : 5]};
  set_launch_mask(given);
  {
    Scheduler scheduler{{.workers = 2, .log = [](LogLevel, std::string_view) {}}};
    Placement placement{scheduler};
    EXPECT_EQ(own_mask(), given);
    EXPECT_THAT(placement.pin_workers(all), applied(given, 2));
    EXPECT_THAT(placement.reset_workers(), applied(given, 2));
    EXPECT_THAT(placement.pin_workers({list[0]}), refused(given.to_string()));
    EXPECT_THAT(placement.set_process_affinity({list[0]}), refused(given.to_string()));
    EXPECT_TRUE(placement.isolate().ok);
    EXPECT_EQ((mask_in(scheduler) | own_mask()) - given, CpuSet{});
    EXPECT_EQ(placement.process_affinity(), given);
  }
  set_launch_mask(all);
}

}  // namespace
}  // namespace takt::test
