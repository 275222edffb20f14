#include <gtest/gtest.h>
#include <sched.h>

#include <cstddef>

#include "placement/masks.hpp"

namespace takt::test {

CpuSet own_mask() {
  cpu_set_t mask{};
  EXPECT_EQ(sched_getaffinity(0, sizeof mask, &mask), 0);
  CpuSet cpus;
  for (std::size_t cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
    if (CPU_ISSET(cpu, &mask)) cpus.insert(static_cast<int>(cpu));
  }
  return cpus;
}

void set_launch_mask(const CpuSet& cpus) {
  cpu_set_t mask{};
  for (const int cpu : cpus.to_vector()) CPU_SET(static_cast<std::size_t>(cpu), &mask);
  EXPECT_EQ(sched_setaffinity(0, sizeof mask, &mask), 0);
}

}  // namespace takt::test
