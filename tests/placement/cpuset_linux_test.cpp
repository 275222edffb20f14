#include <unistd.h>

#include <filesystem>
#include <fstream>

#include "placement/cpus.hpp"
#include "placement/os/linux_cpuset.hpp"
#include "placement/printers.hpp"

namespace takt::test {
namespace {

/// A machine's files, in a temporary folder. It has no /proc/self/cpuset.
class CgroupCpuset : public testing::Test {
 protected:
  ~CgroupCpuset() override { std::filesystem::remove_all(root_); }

  void write(const std::string& path, const std::string& text) {
    std::filesystem::create_directories(std::filesystem::path{root_ + path}.parent_path());
    std::ofstream{root_ + path} << text << '\n';
  }
  [[nodiscard]] std::optional<CpuSet> allowed() const { return detail::cgroup_cpuset(root_); }

 private:
  std::string root_ = testing::TempDir() + "takt-cpuset-" + std::to_string(getpid());
};

TEST_F(CgroupCpuset, InV2TheNearestCgroupThatHasOneCounts) {
  write("/proc/self/cgroup", "0::/pod/game");
  EXPECT_EQ(allowed(), std::nullopt);
  write("/sys/fs/cgroup/cpuset.cpus.effective", "0-7");
  EXPECT_EQ(allowed(), cpus("0-7"));
  write("/sys/fs/cgroup/pod/cpuset.cpus.effective", "2-5");
  EXPECT_EQ(allowed(), cpus("2-5"));
  write("/sys/fs/cgroup/pod/game/cpuset.cpus.effective", "3");
  EXPECT_EQ(allowed(), cpus("3"));
}

TEST_F(CgroupCpuset, InV1ItHasAHierarchyOfItsOwn) {
  write("/proc/self/cgroup", "5:cpu,cpuacct:/other\n4:cpuset:/game\n0::/");
  write("/sys/fs/cgroup/cpuset/other/cpuset.effective_cpus", "0");
  write("/sys/fs/cgroup/cpuset/game/cpuset.effective_cpus", "1,3");
  EXPECT_EQ(allowed(), cpus("1,3"));
}

TEST_F(CgroupCpuset, ThatOfAnotherNamespaceSetsNoLimit) {
  write("/proc/self/cgroup", "0::/../outside");
  write("/sys/fs/cgroup/cpuset.cpus.effective", "0");
  EXPECT_EQ(allowed(), std::nullopt);
}

}  // namespace
}  // namespace takt::test
