#include "placement/fake_machine.hpp"
#include "placement/printers.hpp"

namespace takt::test {
namespace {

using testing::Each;
using testing::ElementsAre;

constexpr FakeMachine::Os like_windows = FakeMachine::Os::like_windows;

Topology groups_of(const char* numbers) { return Topology{cores(64, 2)}.within(cpus(numbers)); }

// Two groups of 40 CPUs, under one cache so that only the groups divide the workers.
class ProcessorGroups : public testing::Test {
 protected:
  ProcessorGroups() { machine.start_workers(4); }

  FakeMachine machine{groups_of("0-39,64-103"), like_windows};
  detail::PlacementControl& placement = *machine.placement;
  ThreadInfo game = machine.attach("Game");
};

TEST_F(ProcessorGroups, TheProcessHasThemAllAndItsThreadsStayWhereTheyStart) {
  EXPECT_EQ(placement.process_affinity(), cpus("0-39,64-103"));
  EXPECT_THAT(machine.worker_masks(), Each("0-39"));
  EXPECT_THAT(machine.warnings, testing::IsEmpty());
}

TEST_F(ProcessorGroups, AMaskInTheSecondGroupRoundTrips) {
  EXPECT_THAT(machine.pin(game, cpus("64,95-96,103")), applied(cpus("64,95-96,103"), 1));
  EXPECT_EQ(placement.threads().back().cpus, cpus("64,95-96,103"));
  EXPECT_EQ(placement.process_affinity(), cpus("0-39,64-103"));
  EXPECT_THAT(placement.unpin_all(), applied(cpus("0-39"), 1));
}

TEST_F(ProcessorGroups, WorkersAreDealtAmongTheGroupsOfTheirMask) {
  EXPECT_THAT(placement.pin_workers(cpus("39-66")), applied(cpus("39,64-66"), 4, "CPUs 40-63"));
  EXPECT_THAT(machine.worker_masks(), ElementsAre("39", "64-66", "64-66", "64-66"));
  EXPECT_EQ(machine.worker_limit, 4);
  machine.start_workers(2);
  EXPECT_EQ(machine.worker_masks().back(), "64-66");
  EXPECT_TRUE(placement.reset_workers().ok);
  EXPECT_THAT(machine.worker_masks(),
              ElementsAre("0-39", "0-39", "0-39", "0-39", "0-39", "64-103"));
}

TEST_F(ProcessorGroups, IsolationUsesThemAll) {
  EXPECT_THAT(placement.isolate(), applied(cpus("2-39,64-103"), 5));
  EXPECT_THAT(machine.worker_masks(), ElementsAre("2-39", "64-103", "2-39", "64-103"));
}

TEST_F(ProcessorGroups, WhatWindowsCannotExpressIsRefusedAndNeverCutShort) {
  const auto before = machine.kernel.masks;
  EXPECT_THAT(machine.pin(game, {39, 64}), refused("one processor group"));
  EXPECT_THAT(machine.pin(game, {40}), refused("only CPUs 0-39,64-103"));
  EXPECT_THAT(placement.set_process_affinity(cpus("0-70")), refused("spans processor groups"));
  EXPECT_THAT(placement.reserve_cores(2), refused("spans processor groups"));
  EXPECT_EQ(machine.kernel.masks, before);
}

TEST(UnequalProcessorGroups, TheProcessHasThemAllWhicheverOneTheCallerRunsIn) {
  FakeMachine machine{groups_of("0-39,64-71"), like_windows};
  machine.kernel.callers_group = 1;
  EXPECT_EQ(machine.placement->process_affinity(), cpus("0-39,64-71"));
}

TEST(UnequalProcessorGroups, AMaskAsLargeAsAnotherGroupStillConfines) {
  const FakeMachine machine{groups_of("0-39,64-71"), like_windows, cpus("0-7")};
  EXPECT_EQ(machine.placement->process_affinity(), cpus("0-7"));
}

TEST(OneProcessorGroup, AProcessConfinedToItHasAMask) {
  FakeMachine machine{groups_of("0-39,64-103"), like_windows, cpus("64-71")};
  EXPECT_THAT(machine.placement->reserve_cores(1), applied(cpus("64-69"), 1));
  EXPECT_THAT(machine.placement->pin_workers({0}), refused("only CPUs 64-69"));
  machine.placement->release();
  EXPECT_EQ(machine.kernel.process, cpus("64-71"));
}

TEST(OneProcessorGroup, HoldsAllOf64Cpus) {
  FakeMachine machine{groups_of("0-63"), like_windows};
  EXPECT_THAT(machine.placement->set_process_affinity({31, 32, 63}), applied({31, 32, 63}, 1));
}

}  // namespace
}  // namespace takt::test
