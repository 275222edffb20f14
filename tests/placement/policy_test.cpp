#include "placement/fake_machine.hpp"
#include "placement/printers.hpp"

namespace takt::test {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;

// Four cores of two CPUs, with Game, Render, three workers and a thread that is not takt's.
class Policy : public testing::TestWithParam<FakeMachine::Os> {
 protected:
  Policy() { machine.start_workers(3); }

  FakeMachine machine{Topology{cores(4, 2)}, GetParam()};
  detail::PlacementControl& placement = *machine.placement;
  std::map<ThreadId, CpuSet>& masks = machine.kernel.masks;
  ThreadInfo game = machine.attach("Game");
  ThreadInfo render = machine.start(ThreadRole::named, "Render");
  ThreadId audio = machine.start_foreign();
};

INSTANTIATE_TEST_SUITE_P(, Policy,
                         testing::Values(FakeMachine::Os::like_linux,
                                         FakeMachine::Os::like_windows),
                         [](const auto& os) { return os.index == 0 ? "Linux" : "Windows"; });
using LinuxPolicy = Policy;
INSTANTIATE_TEST_SUITE_P(, LinuxPolicy, testing::Values(FakeMachine::Os::like_linux),
                         [](const auto&) { return "Linux"; });

TEST_P(Policy, PinningWorkersMovesThemAndNobodyElse) {
  machine.start(ThreadRole::standby, "standby");
  const ThreadId timer = machine.start(ThreadRole::timer, "timer").os_id;
  const PlacementResult result = placement.pin_workers(cpus("4-9"));
  EXPECT_THAT(result, applied(cpus("4-7"), 4, "not available: CPUs 8-9"));
  EXPECT_EQ(result.requested, cpus("4-9"));
  EXPECT_THAT(machine.worker_masks(), Each("4-7"));
  for (const ThreadId id : {game.os_id, render.os_id, audio, timer})
    EXPECT_EQ(machine.mask(id), "0-7");
  EXPECT_THAT(machine.infos, ElementsAre(result.message));
}

TEST_P(Policy, ARequestForNoAllowedCpuIsRefusedAndLogged) {
  placement.set_process_affinity(cpus("2,5"));
  placement.pin_workers({5});
  const auto before = masks;
  EXPECT_THAT(placement.pin_workers({0}),
              refused("workers to CPU 0: the process may use only CPUs 2,5"));
  EXPECT_THAT(placement.pin_workers({}), refused("only CPUs 2,5"));
  EXPECT_THAT(machine.pin(render, {1030}), refused("only CPUs 2,5"));
  EXPECT_THAT(placement.set_process_affinity({8}), refused("only CPUs 0-7"));
  EXPECT_EQ(masks, before);
  EXPECT_EQ(machine.warnings.size(), 4U);
}

TEST_P(Policy, NothingGoesBeyondTheLaunchMask) {
  FakeMachine small{Topology{cores(8)}, GetParam(), cpus("2,5")};
  small.start_workers(2);
  EXPECT_THAT(small.placement->pin_workers(cpus("0-3")), applied({2}, 2));
  EXPECT_THAT(small.placement->reset_workers(), applied({2, 5}, 2));
  EXPECT_THAT(small.placement->pin_workers({0}), refused("only CPUs 2,5"));
  EXPECT_THAT(small.placement->set_process_affinity(cpus("0-7")), applied({2, 5}, 3));
  EXPECT_THAT(small.placement->reserve_cores(1), applied({2}, 3));
}

TEST_P(LinuxPolicy, NewThreadsKeepToAMaskThatWasSetFromOutside) {
  const auto start_each_kind_within = [&](const CpuSet& outside) {
    for (auto& entry : masks) entry.second = outside;
    for (const ThreadRole role :
         {ThreadRole::worker, ThreadRole::standby, ThreadRole::timer, ThreadRole::named}) {
      EXPECT_EQ(masks[machine.start(role, "new").os_id], outside);
    }
  };
  start_each_kind_within({2, 3});
  machine.pin(render, {3});
  start_each_kind_within({3, 4});
  placement.unpin_all();
  start_each_kind_within({3});  // the same as a former pin
}

TEST_P(Policy, ResetRestoresEachMaskFromBeforeTheFirstPinAndForgetsIt) {
  masks[machine.workers[0].os_id] = {1};
  placement.pin_workers({2, 3});
  placement.pin_workers({4});
  EXPECT_THAT(placement.reset_workers(), applied(cpus("0-7"), 3));
  EXPECT_THAT(machine.worker_masks(), ElementsAre("1", "0-7", "0-7"));

  masks[machine.workers[0].os_id] = {6};
  EXPECT_THAT(placement.reset_workers(), applied(cpus("0-7"), 0));
  placement.pin_workers({4});
  placement.reset_workers();
  EXPECT_THAT(machine.worker_masks(), ElementsAre("6", "0-7", "0-7"));
}

TEST_P(Policy, ResetStaysWithinTheProcessMask) {
  masks[machine.workers[0].os_id] = {1, 7};
  masks[machine.workers[1].os_id] = {7};
  placement.pin_workers({2});
  placement.set_process_affinity(cpus("0-3"));
  placement.reset_workers();
  EXPECT_THAT(machine.worker_masks(), ElementsAre("1", "0-3", "0-3"));
}

TEST_P(Policy, NoMoreWorkersRunThanTheyHaveCpus) {
  EXPECT_THAT(placement.pin_workers({2, 3}).message, HasSubstr("At most 2 workers"));
  EXPECT_EQ(machine.worker_limit, 2);
  placement.set_process_affinity(cpus("0-2"));
  EXPECT_EQ(machine.worker_limit, 1);
  placement.reset_workers();
  EXPECT_EQ(machine.worker_limit, std::nullopt);
}

TEST_P(Policy, ANewThreadGetsItsOwnRolesMaskAndNotItsCreators) {
  machine.pin(game, {0});
  machine.start_workers(1, game.os_id);
  EXPECT_THAT(machine.worker_masks(), Each("0-7"));
  EXPECT_EQ(machine.mask(machine.start(ThreadRole::named, "Rhi", game.os_id).os_id), "0-7");

  placement.pin_workers({4, 5});
  machine.start_workers(1, game.os_id);
  machine.start(ThreadRole::standby, "standby", game.os_id);
  EXPECT_THAT(machine.worker_masks(), Each("4-5"));
  EXPECT_EQ(machine.mask(machine.start(ThreadRole::timer, "timer", machine.workers[0].os_id).os_id),
            "0-7");
  EXPECT_THAT(placement.reset_workers(), applied(cpus("0-7"), 6));
  EXPECT_THAT(machine.worker_masks(), Each("0-7"));
}

TEST_P(Policy, APinBelongsToTheNameAndPassesToWhoeverServesIt) {
  placement.thread_leaving(render);
  EXPECT_THAT(machine.pin(render, {3}), applied({3}, 0, "when it has a thread"));
  masks[audio] = {6};
  render.os_id = audio;
  placement.thread_joined(render);
  EXPECT_EQ(machine.mask(audio), "3");
  placement.thread_leaving(render);
  EXPECT_EQ(machine.mask(audio), "6");

  render.name = "Another with the same index";
  placement.thread_joined(render);
  EXPECT_EQ(machine.mask(audio), "6");
}

TEST_P(Policy, TheProcessMaskReachesEveryThreadAndCanGrowAgain) {
  masks[audio] = {0};
  masks[game.os_id] = {1};
  for (const char* set : {"0-1", "4-5", "0-7"}) {
    EXPECT_THAT(placement.set_process_affinity(cpus(set)), applied(cpus(set), 6));
    EXPECT_THAT(masks, Each(testing::Pair(testing::_, cpus(set))));
    EXPECT_EQ(placement.process_affinity(), cpus(set));
  }
}

TEST_P(Policy, PinsOutliveTheProcessMask) {
  placement.pin_workers(cpus("2-5"));
  machine.pin(render, {7});
  EXPECT_THAT(placement.set_process_affinity(cpus("0-3")).message, HasSubstr("not pinned: Render"));
  EXPECT_THAT(machine.worker_masks(), Each("2-3"));
  EXPECT_EQ(machine.mask(render.os_id), "0-3");
  placement.set_process_affinity(cpus("0-7"));
  EXPECT_THAT(machine.worker_masks(), Each("2-5"));
  EXPECT_EQ(machine.mask(render.os_id), "7");
}

TEST_P(Policy, PinsDoNotNarrowTheProcessMask) {
  masks.erase(audio);
  placement.pin_workers({2});
  machine.pin(game, {0});
  machine.pin(render, {0});
  EXPECT_EQ(placement.process_affinity(), cpus("0-7"));
}

TEST_P(Policy, EachReservationReplacesTheLast) {
  masks[audio] = {7};
  EXPECT_THAT(placement.reserve_cores(3), applied(cpus("0-1"), 6, "3 cores of unknown kind"));
  const ThreadId late = machine.start_foreign();
  EXPECT_THAT(placement.reserve_cores(1), applied(cpus("0-5"), 7, "software: CPUs 6-7"));
  EXPECT_THAT(placement.reserve_cores(99), applied(cpus("0-1"), 7, "one core always stays"));
  EXPECT_THAT(placement.reserve_cores(-1), applied(cpus("0-7"), 7));
  EXPECT_EQ(machine.mask(audio), "7");
  EXPECT_EQ(machine.mask(late), "0-7");
  EXPECT_THAT(placement.reserve_cores(0), applied(cpus("0-7"), 0));
}

TEST_P(Policy, AReservationCountsAmongTheProcesssCores) {
  placement.set_process_affinity(cpus("1-4"));
  EXPECT_THAT(placement.reserve_cores(1), applied(cpus("1-3"), 6));
  EXPECT_THAT(placement.reserve_cores(0), applied(cpus("1-4"), 6));
  placement.reserve_cores(2);
  EXPECT_THAT(placement.set_process_affinity(cpus("0-7")),
              applied(cpus("0-7"), 6, "No core is reserved"));
}

TEST_P(Policy, OneThreadThatRefusesUndoesTheWholeRequest) {
  machine.pin(render, {1});
  const auto before = masks;
  machine.kernel.stubborn = {machine.workers[2].os_id};
  const PlacementResult result = placement.pin_workers({4});
  EXPECT_THAT(result, refused("Nothing has changed"));
  EXPECT_THAT(result.refused,
              ElementsAre(testing::Field(&PlacedThread::os_id, machine.workers[2].os_id)));
  EXPECT_EQ(masks, before);

  machine.kernel.stubborn = {audio};
  EXPECT_THAT(placement.reserve_cores(1), refused("foreign"));
  EXPECT_EQ(masks, before);

  machine.start_workers(1);
  EXPECT_THAT(machine.worker_masks(), Each("0-7"));
  EXPECT_EQ(machine.worker_limit, std::nullopt);
}

TEST_P(Policy, ReleaseRestoresEveryMask) {
  masks[audio] = {7};
  masks[game.os_id] = {0, 1};
  auto before = masks;
  placement.isolate();
  placement.reserve_cores(1);
  placement.pin_workers({4});
  placement.set_process_affinity(cpus("2-5"));
  before[machine.start_foreign(render.os_id)] = cpus("0-7");
  placement.release();
  EXPECT_EQ(masks, before);
  EXPECT_EQ(machine.worker_limit, std::nullopt);
}

TEST_P(LinuxPolicy, AForeignThreadThatInheritedAPinIsFreedWithIt) {
  masks[audio] = {0};
  machine.pin(game, {0});
  const ThreadId heir = machine.start_foreign(game.os_id);
  EXPECT_THAT(placement.unpin_all(), applied(cpus("0-7"), 1));
  EXPECT_EQ(machine.mask(heir), "0-7");
  EXPECT_EQ(machine.mask(audio), "0");
}

TEST_P(LinuxPolicy, TheProcessMaskCatchesThreadsThatStartAndEndMeanwhile) {
  const ThreadId doomed = machine.start_foreign();
  machine.kernel.before_move = [&](ThreadId id) {
    if (id == audio) machine.kernel.unborn[500] = masks[audio];
    if (id == doomed || id == 500) masks[id + 1000] = masks[id];
    if (id == doomed) masks.erase(doomed);
  };
  EXPECT_THAT(placement.set_process_affinity({3}), applied({3}, 9));
  EXPECT_THAT(masks, Each(testing::Pair(testing::_, CpuSet{3})));
}

TEST_P(LinuxPolicy, ACpuThatWentOfflineIsReported) {
  machine.kernel.online = cpus("0-6");
  EXPECT_THAT(placement.pin_workers({7}), refused("only CPUs 0-6"));
  EXPECT_THAT(placement.pin_workers({6, 7}), applied({6}, 3, "not available: CPU 7"));
  EXPECT_EQ(machine.worker_limit, 1);

  machine.kernel.online = cpus("0-5");
  machine.start_workers(1);
  EXPECT_EQ(machine.worker_masks().back(), "0-7");
  EXPECT_THAT(machine.warnings.back(), HasSubstr("refused CPUs 6-7 to worker"));
}

TEST_P(LinuxPolicy, ACpuThatWasOfflineDuringAPinIsGivenBack) {
  machine.kernel.online = cpus("0-6");
  placement.pin_workers({1});
  machine.kernel.online = cpus("0-7");
  EXPECT_THAT(placement.reset_workers(), applied(cpus("0-7"), 3));
}

TEST_P(LinuxPolicy, AMaskThatTheKernelTrimsIsReadBack) {
  machine.kernel.cpuset = cpus("0-4");
  EXPECT_THAT(placement.pin_workers(cpus("3-6")), applied({3, 4}, 3, "not available: CPUs 5-6"));
  EXPECT_EQ(machine.worker_limit, 2);
  EXPECT_THAT(placement.pin_workers({6}), refused("the OS refused"));
  EXPECT_THAT(machine.worker_masks(), Each("3-4"));
}

}  // namespace
}  // namespace takt::test
