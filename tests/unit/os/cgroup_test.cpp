#include "os/cgroup.hpp"

#include <gtest/gtest.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <limits>

namespace takt::detail::os {
namespace {

/// A machine's files, in a temporary folder.
class Cgroup : public testing::Test {
 protected:
  ~Cgroup() override { std::filesystem::remove_all(root_); }

  void write(const std::string& path, const std::string& text) {
    std::filesystem::create_directories(std::filesystem::path{root_ + path}.parent_path());
    std::ofstream{root_ + path} << text << '\n';
  }

  void join_v2(const std::string& cgroup) {
    write("/proc/self/cgroup", "0::" + cgroup);
    write("/proc/self/mountinfo",
          "22 1 8:1 / / rw,relatime shared:1 - ext4 /dev/sda1 rw\n"
          "30 22 0:26 / /cg rw,nosuid shared:4 - cgroup2 cgroup2 rw,nsdelegate");
  }

  void join_v1(const std::string& cgroup, const std::string& top = "/") {
    write("/proc/self/cgroup", "5:cpuset:/other\n4:cpu,cpuacct:" + cgroup + "\n0::/");
    write("/proc/self/mountinfo",
          "31 22 0:27 / /cpuset rw - cgroup cgroup rw,cpuset\n"
          "32 22 0:28 " +
              top + " /cpu rw - cgroup cgroup rw,cpu,cpuacct");
  }

  void set_v1(const std::string& folder, const std::string& quota) {
    write(folder + "/cpu.cfs_quota_us", quota);
    write(folder + "/cpu.cfs_period_us", "100000");
  }

  [[nodiscard]] CgroupQuota quota() const { return CgroupQuota{root_}; }
  [[nodiscard]] std::optional<int> limit() const { return quota().cpus(); }
  void remove(const std::string& path) { std::filesystem::remove(root_ + path); }

 private:
  std::string root_ = testing::TempDir() + "takt-cgroup-" + std::to_string(getpid());
};

TEST_F(Cgroup, AMachineWithoutThemHasNoLimit) { EXPECT_EQ(limit(), std::nullopt); }

TEST_F(Cgroup, AQuotaIsRoundedUp) {
  for (const auto& [quota, cpus] :
       {std::pair{"200000", 2}, {"150000", 2}, {"50000", 1}, {"200001", 3}, {"1000", 1}}) {
    join_v2("/game");
    write("/cg/game/cpu.max", std::string{quota} + " 100000");
    EXPECT_EQ(limit(), cpus) << "v2, " << quota;
    join_v1("/game");
    set_v1("/cpu/game", quota);
    EXPECT_EQ(limit(), cpus) << "v1, " << quota;
  }
}

TEST_F(Cgroup, UnlimitedIsNoLimit) {
  join_v2("/game");
  write("/cg/game/cpu.max", "max 100000");
  EXPECT_EQ(limit(), std::nullopt);
  join_v1("/game");
  set_v1("/cpu/game", "-1");
  EXPECT_EQ(limit(), std::nullopt);
}

TEST_F(Cgroup, TheTightestAncestorWinsInV2) {
  join_v2("/pod/box/game");
  write("/cg/pod/box/game/cpu.max", "max 100000");
  write("/cg/pod/box/cpu.max", "100000 50000");
  write("/cg/pod/cpu.max", "6400000 100000");
  write("/cg/pod/sibling/cpu.max", "1000 100000");
  EXPECT_EQ(limit(), 2);
}

TEST_F(Cgroup, TheTightestAncestorWinsInV1) {
  join_v1("/pod/game");
  set_v1("/cpu/pod/game", "800000");
  set_v1("/cpu/pod", "200000");
  set_v1("/cpu/other", "1000");
  set_v1("/cpuset/pod", "1000");
  EXPECT_EQ(limit(), 2);
}

TEST_F(Cgroup, AContainerSeesItsQuotaAtTheTopOfTheMount) {
  join_v2("/");
  write("/cg/cpu.max", "300000 100000");
  EXPECT_EQ(limit(), 3);
  join_v1("/docker/abc", "/docker/abc");
  set_v1("/cpu", "400000");
  EXPECT_EQ(limit(), 4);
}

TEST_F(Cgroup, AMountOfSomeoneElsesCgroupSetsNoLimit) {
  join_v1("/docker/abcd", "/docker/abc");
  set_v1("/cpu", "100000");
  EXPECT_EQ(limit(), std::nullopt);
  join_v2("/../outside");
  write("/cg/cpu.max", "100000 100000");
  EXPECT_EQ(limit(), std::nullopt);
}

TEST_F(Cgroup, NamesMayHoldSpacesAndColons) {
  write("/proc/self/cgroup", "0::/my game:1");
  write("/proc/self/mountinfo", R"(30 22 0:26 / /control\040groups rw - cgroup2 none rw)");
  write("/control groups/my game:1/cpu.max", "500000 100000");
  EXPECT_EQ(limit(), 5);
}

TEST_F(Cgroup, AMalformedFileIsPassedOver) {
  join_v2("/pod/game");
  write("/cg/pod/cpu.max", "400000 100000");
  for (const char* text : {"", "junk", "100000", "100000 0", "0 100000", "1e5 100000",
                           "100000 -100000", "99999999999999999999 100000"}) {
    write("/cg/pod/game/cpu.max", text);
    EXPECT_EQ(limit(), 4) << text;
  }
  write("/proc/self/mountinfo", "cgroup2\n\n- cgroup2 cgroup2 rw");
  EXPECT_EQ(limit(), std::nullopt);
}

TEST_F(Cgroup, AChangedQuotaAndAMoveToAnotherCgroupAreFollowed) {
  join_v2("/game");
  const CgroupQuota followed = quota();
  EXPECT_EQ(followed.cpus(), std::nullopt);
  write("/cg/game/cpu.max", "300000 100000");
  EXPECT_EQ(followed.cpus(), 3);
  write("/cg/batch/cpu.max", "100000 100000");
  join_v2("/batch");
  EXPECT_EQ(followed.cpus(), 1);
}

TEST_F(Cgroup, TheLastAnswerStandsWhileNoFileCanBeOpened) {
  join_v2("/game");
  write("/cg/game/cpu.max", "300000 100000");
  const CgroupQuota followed = quota();
  EXPECT_EQ(followed.cpus(), 3);
  remove("/proc/self/cgroup");
  EXPECT_EQ(followed.cpus(), 3);
}

TEST_F(Cgroup, AnEnormousQuotaDoesNotOverflow) {
  join_v2("/");
  write("/cg/cpu.max", "9223372036854775807 1");
  EXPECT_EQ(limit(), std::numeric_limits<int>::max());
}

}  // namespace
}  // namespace takt::detail::os
