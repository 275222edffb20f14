#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <fstream>
#include <string>

#include "placement/cpus.hpp"
#include "placement/live_fixture.hpp"

// NOLINTBEGIN(concurrency-mt-unsafe): no other thread reads the environment meanwhile

namespace takt::test {
namespace {

using testing::_;

TEST_F(Live, PinsAreRealEvenIfHwlocIsToldToImagineAMachine) {
  setenv("HWLOC_SYNTHETIC", "core:64 pu:2", 1);
  placement.emplace(scheduler);
  unsetenv("HWLOC_SYNTHETIC");
  EXPECT_THAT(placement->isolate(), refused("HWLOC_SYNTHETIC"));
  EXPECT_THAT(placement->reserve_cores(1), refused("HWLOC_SYNTHETIC"));
  EXPECT_THAT(placement->pin_workers(last), applied(last, 3));
  EXPECT_EQ(mask_in(scheduler), last);
}

TEST_F(Live, AForkedChildCannotMoveItsParentsThreads) {
  const pid_t child = fork();
  if (child == 0) _exit(placement->pin_workers(last).threads);
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
  EXPECT_EQ(mask_in(scheduler), launch);
}

// These change the machine, so they run only in the throw-away one of scripts/test-placement-in-vm.
class Guest : public Live {
 protected:
  void SetUp() override {
    if (std::getenv("TAKT_TEST_IN_GUEST") == nullptr)
      GTEST_SKIP() << "it needs an emulated machine";
    Live::SetUp();
  }

  static void write(const std::string& path, const std::string& text) {
    EXPECT_TRUE(std::ofstream{path} << text << std::flush) << path;
  }
};

TEST_F(Guest, HasTheCoresThatItWasBootedWith) {
  const Topology machine = Topology::detect();
  EXPECT_EQ(std::to_string(launch.count()), std::getenv("TAKT_TEST_IN_GUEST"));
  EXPECT_EQ(machine.cpus(), launch);
  EXPECT_EQ(std::ssize(machine.cores()) * 2, launch.count());
}

TEST_F(Guest, ACpuThatGoesOfflineIsReportedAndTheWorkersKeepRunning) {
  const std::string online = "/sys/devices/system/cpu/cpu" + last.to_string() + "/online";
  placement->pin_workers(last);
  write(online, "0");
  EXPECT_FALSE(mask_in(scheduler).empty());
  EXPECT_THAT(placement->pin_workers(last), refused((launch - last).to_string()));
  EXPECT_THAT(placement->pin_workers(last | first), applied(first, 3, "CPU " + last.to_string()));
  EXPECT_EQ(mask_in(scheduler), first);
  EXPECT_THAT(placement->isolate(), applied(launch - last - cpus("0-3"), 5));
  write(online, "1");
  EXPECT_THAT(placement->unpin_all(), applied(launch, 5));
}

TEST_F(Guest, ACpusetThatShrinksIsReadBack) {
  const std::string group = "/sys/fs/cgroup/shrinking";
  write("/sys/fs/cgroup/cgroup.subtree_control", "+cpuset");
  ASSERT_EQ(mkdir(group.c_str(), S_IRWXU), 0);
  write(group + "/cpuset.cpus", "2-5");
  write(group + "/cgroup.procs", "0");

  EXPECT_EQ(placement->process_affinity(), cpus("2-5"));
  EXPECT_THAT(placement->isolate(), applied(cpus("4-5"), 5, "Game on CPUs 2-3"));
  EXPECT_THAT(placement->pin_workers(cpus("4-7")), applied(cpus("4-5"), 3, "CPUs 6-7"));
  EXPECT_THAT(placement->pin_workers({0}), refused("CPUs 2-5"));
  EXPECT_EQ(mask_in(scheduler), cpus("4-5"));
  EXPECT_THAT(placement->reserve_cores(1), applied(cpus("2-3"), _));
  EXPECT_THAT(placement->set_process_affinity(launch), applied(cpus("2-5"), _));
  write("/sys/fs/cgroup/cgroup.procs", "0");
}

}  // namespace
}  // namespace takt::test

// NOLINTEND(concurrency-mt-unsafe)
