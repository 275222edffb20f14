#include <gtest/gtest.h>
#include <windows.h>

#include "placement/masks.hpp"

namespace takt::test {

CpuSet own_mask() {
  GROUP_AFFINITY affinity{};
  EXPECT_NE(GetThreadGroupAffinity(GetCurrentThread(), &affinity), FALSE);
  CpuSet cpus;
  for (int bit = 0; bit < 64; ++bit) {
    if (((affinity.Mask >> bit) & 1U) != 0) cpus.insert(64 * affinity.Group + bit);
  }
  return cpus;
}

void set_launch_mask(const CpuSet& cpus) {
  DWORD_PTR mask = 0;
  for (const int cpu : cpus.to_vector()) mask |= DWORD_PTR{1} << (cpu % 64);
  EXPECT_NE(SetProcessAffinityMask(GetCurrentProcess(), mask), FALSE);
}

}  // namespace takt::test
