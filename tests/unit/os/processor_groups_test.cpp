#include "os/processor_groups.hpp"

#include <gtest/gtest.h>

#include <array>

namespace takt::detail::os {
namespace {

constexpr std::uint64_t forty = (std::uint64_t{1} << 40) - 1;

TEST(ProcessorGroups, AProcessThatSpansGroupsMayUseThemAll) {
  EXPECT_EQ(count_cpus({forty, forty, std::array{40, 40}}), 80);
  EXPECT_EQ(count_cpus({0, 0, std::array{64, 8}}), 72);
}

TEST(ProcessorGroups, TheTwoMasksMayDescribeGroupsOfDifferentSizes) {
  EXPECT_EQ(count_cpus({0xFF, forty, std::array{40, 8}}), 48);
  EXPECT_EQ(count_cpus({forty, 0xFF, std::array{40, 8}}), 48);
  EXPECT_EQ(count_cpus({0xFF, forty, std::array{40}}), 8);
}

TEST(ProcessorGroups, AProcessInOneGroupMayUseOnlyThat) {
  EXPECT_EQ(count_cpus({forty, forty, std::array{40}}), 40);
}

TEST(ProcessorGroups, ANarrowedMaskWins) {
  EXPECT_EQ(count_cpus({0b100100, forty, std::array{40, 40}}), 2);
}

TEST(ProcessorGroups, WithNoWordOnGroupsTheMaskCounts) {
  EXPECT_EQ(count_cpus({forty, forty, {}}), 40);
  EXPECT_EQ(count_cpus({}), 1);
}

}  // namespace
}  // namespace takt::detail::os
