#include "os/posix_priority.hpp"

#include <gtest/gtest.h>

namespace takt::detail::os {
namespace {

TEST(PosixPriority, TheLevelsAscendWhereAllPoliciesShareOneScale) {
  constexpr PriorityRange mac{15, 47};
  constexpr int by_default = 31;
  EXPECT_LT(posix_priority(ThreadPriority::low, mac, mac), by_default);
  EXPECT_GT(posix_priority(ThreadPriority::high, mac, mac), by_default);
  EXPECT_LT(posix_priority(ThreadPriority::high, mac, mac), mac.most);
  EXPECT_EQ(posix_priority(ThreadPriority::realtime, mac, mac), mac.most);
}

TEST(PosixPriority, RealTimeTakesTheLowestStepOfAScaleOfItsOwn) {
  EXPECT_EQ(posix_priority(ThreadPriority::realtime, {0, 0}, {1, 99}), 1);
  EXPECT_EQ(posix_priority(ThreadPriority::high, {0, 103}, {0, 31}), 103);
}

}  // namespace
}  // namespace takt::detail::os
