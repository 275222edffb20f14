#include "thread/spin_allowance.hpp"

#include <gtest/gtest.h>

#include <chrono>

namespace takt::detail {
namespace {

std::chrono::microseconds spin_until_refused(SpinAllowance& allowance) {
  constexpr std::chrono::microseconds step{1};
  std::chrono::microseconds spun{};
  while (allowance.spend(step)) spun += step;
  return spun;
}

TEST(SpinAllowance, IsBoundedHoweverLongTheWorkerHasSlept) {
  SpinAllowance allowance;
  allowance.renew(std::chrono::hours{1});
  const std::chrono::microseconds spun = spin_until_refused(allowance);
  EXPECT_GT(spun, tuning::longest_realtime_spin / 2);
  EXPECT_LE(spun, tuning::longest_realtime_spin);
  EXPECT_EQ(spin_until_refused(allowance).count(), 0);
}

TEST(SpinAllowance, IsAQuarterOfTheIdleTimeOfAWorkerThatIsWokenSoon) {
  constexpr std::chrono::microseconds nap{30};
  SpinAllowance allowance;
  for (int round = 0; round < 10; ++round) {
    allowance.renew(nap);
    const std::chrono::microseconds spun = spin_until_refused(allowance);
    EXPECT_LE(4 * spun, spun + nap);
  }
}

}  // namespace
}  // namespace takt::detail
