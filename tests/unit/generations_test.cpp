// How shutdown tells endless work from finite work, on a clock that the tests set.

#include <gtest/gtest.h>

#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>

#include "core/late_work.hpp"

namespace takt::detail {
namespace {

// A chain of jobs, each submitted by the one before. Like real ones, they reuse their addresses.
class LateChain {
 public:
  explicit LateChain(LateWork& work) : work_(work) {}

  /// Submits and starts jobs, `step` apart, until one is cut off. Returns how many ran.
  std::uint32_t run(std::uint32_t most, os::Clock::duration step) {
    for (std::uint32_t ran = 0; ran < most; ++ran, now += step) {
      const Job& parent = jobs_.at(count_ % 2);
      const Job& child = jobs_.at(++count_ % 2);
      work_.add(child, &parent, now);
      if (work_.is_cut_off(child, now)) return ran;
    }
    return most;
  }

  os::Deadline now{};

 private:
  LateWork& work_;
  std::array<RawJob, 2> jobs_{{{nullptr, {}}, {nullptr, {}}}};
  std::size_t count_ = 0;
};

constexpr std::uint32_t endless = ~std::uint32_t{0};

TEST(Generations, TheFirstOnesRunHoweverLateTheyStart) {
  LateWork work;
  LateChain first{work};
  LateChain second{work};
  first.run(endless, std::chrono::hours{1});
  EXPECT_EQ(second.run(endless, std::chrono::hours{1}), LateWork::last_sure_generation);
}

TEST(Generations, AChainEndsWhenItsTimeIsUp) {
  LateWork work;
  EXPECT_EQ(LateChain{work}.run(endless, os::Clock::duration{LateWork::chain_time} / 1000),
            LateWork::last_sure_generation + 1001);
}

TEST(Generations, SlowRecursionGetsLongerThanAChain) {
  LateWork work;
  EXPECT_EQ(LateChain{work}.run(endless, LateWork::recursion_time / 10),
            LateWork::last_sure_generation + 11);
}

TEST(Generations, OneEndlessChainUsesUpTheTimeOfAll) {
  LateWork work;
  LateChain first{work};
  LateChain second{work};
  first.run(endless, std::chrono::milliseconds{10});
  second.now = first.now;
  EXPECT_EQ(second.run(endless, {}), LateWork::last_recursive_generation);
}

TEST(Generations, OutsideThreadsShareTheTimeOfOneChain) {
  LateWork work;
  const os::Deadline first{};
  EXPECT_FALSE(work.are_outsiders_cut_off(first));
  EXPECT_FALSE(work.are_outsiders_cut_off(first + LateWork::chain_time));
  EXPECT_TRUE(work.are_outsiders_cut_off(first + 2 * LateWork::chain_time));
}

}  // namespace
}  // namespace takt::detail
