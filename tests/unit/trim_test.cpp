// Trimming, one period at a time and without a clock.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cstddef>
#include <vector>

#include "base/tuning.hpp"
#include "memory/arena.hpp"
#include "memory/heap.hpp"
#include "support/counting_resource.hpp"
#include "sync/deque.hpp"

namespace takt::detail {
namespace {

constexpr std::size_t mebibyte = std::size_t{1} << 20;
constexpr std::size_t burst_bytes = 16 * mebibyte;
constexpr int periods_to_forget = 3;

class ArenaTrimTest : public testing::TestWithParam<std::size_t> {
 protected:
  using Blocks = std::vector<std::byte*>;

  static Blocks allocate(Heap& heap, std::size_t bytes, std::size_t size = GetParam()) {
    Blocks blocks(bytes / size);
    for (std::byte*& block : blocks) block = heap.allocate(size, alignof(void*));
    return blocks;
  }

  static void free(Heap* heap, const Blocks& blocks) {
    for (std::byte* block : blocks) Heap::free(heap, block);
    if (heap != nullptr) heap->flush();
  }

  void pass_periods(int count) {
    for (; count != 0; --count) {
      while (owner.trim_some() || other.trim_some()) {
      }
      arena->end_period();
      while (arena->trim_some()) {
      }
    }
  }

  test::CountingResource memory;
  Arena::Owner arena = Arena::make(nullptr, memory);
  Heap& owner = arena->make_heap();
  Heap& other = arena->make_heap();
};

INSTANTIATE_TEST_SUITE_P(Sizes, ArenaTrimTest,
                         testing::Values(120, 4096, 8192, SizeClass::largest));

TEST_P(ArenaTrimTest, ABurstComesBackWithNoHelpFromItsThread) {
  for (Heap* const freer : {&owner, &other, static_cast<Heap*>(nullptr)}) {
    free(freer, allocate(owner, burst_bytes));
    EXPECT_GE(memory.live_bytes(), burst_bytes - mebibyte);
    pass_periods(periods_to_forget);
    EXPECT_LE(memory.live_bytes(), 2 * tuning::spare_bytes_kept);
  }
}

TEST_P(ArenaTrimTest, AFewSurvivorsKeepOnlyTheirOwnRegions) {
  Blocks blocks = allocate(owner, burst_bytes);
  Blocks survivors;
  for (std::size_t part = 8; part != 0; --part) {
    const auto at = blocks.begin() + static_cast<std::ptrdiff_t>(blocks.size() * part / 9);
    survivors.push_back(*at);
    blocks.erase(at);
  }
  free(&other, blocks);
  pass_periods(periods_to_forget);
  EXPECT_LE(memory.live_bytes(), burst_bytes / 4);
  free(&other, survivors);
}

TEST_P(ArenaTrimTest, AnotherThreadReusesABurstAtOnce) {
  free(nullptr, allocate(owner, burst_bytes));
  const std::size_t after_one = memory.live_bytes();
  free(nullptr, allocate(other, burst_bytes));
  EXPECT_LE(memory.live_bytes(), after_one + after_one / 8);
}

TEST_P(ArenaTrimTest, AFrameThatRecursEveryOtherPeriodAllocatesNothing) {
  free(&other, allocate(owner, burst_bytes));
  const std::size_t allocations = memory.allocations();
  for (int frame = 0; frame < 3; ++frame) {
    pass_periods(2);
    free(&other, allocate(owner, burst_bytes));
  }
  EXPECT_EQ(memory.allocations(), allocations);
}

TEST_F(ArenaTrimTest, AnotherSizeReusesABurstAtOnce) {
  for (const std::size_t size : {64U, 120U, 256U, 1024U})
    free(nullptr, allocate(owner, burst_bytes, size));
  EXPECT_LE(memory.live_bytes(), burst_bytes + burst_bytes / 8);
}

TEST_F(ArenaTrimTest, AThreadThatRestsKeepsNoSlab) {
  std::vector<Blocks> bursts;
  for (std::size_t size = SizeClass::smallest; size <= SizeClass::largest_stepped; size += 8)
    bursts.push_back(allocate(owner, mebibyte / 2, size));
  for (const Blocks& burst : bursts) free(&owner, burst);
  owner.rest();
  pass_periods(periods_to_forget);
  EXPECT_LE(memory.live_bytes(), tuning::spare_bytes_kept);
}

// Freeing a burst must not make any one later call slow.
TEST_F(ArenaTrimTest, OneStepTakesOnlyAFewSlabsOutOfAHeap) {
  free(&owner, allocate(owner, burst_bytes, 120));
  std::size_t steps = 0;
  while (owner.trim_some()) ++steps;
  EXPECT_GE(steps, burst_bytes / Slab::bytes / tuning::slabs_per_trim_step);
}

// Blocks that are freed one by one come back newest first, so an allocation that took them all in
// would reach the oldest, and begin there.
TEST_F(ArenaTrimTest, OneAllocationTakesInOnlyAPartOfWhatWasFreed) {
  constexpr std::size_t size = 64;
  constexpr std::size_t per_slab = (Slab::bytes - Slab::header_bytes) / size;
  const Blocks blocks = allocate(owner, 64 * per_slab * size, size);
  free(nullptr, blocks);
  const Blocks next = allocate(owner, size, size);
  const auto age = static_cast<std::size_t>(blocks.end() - std::ranges::find(blocks, next[0]));
  EXPECT_THAT(age, testing::AllOf(testing::Gt(0U), testing::Le(tuning::batches_per_refill)));
  free(&owner, next);
}

TEST_F(ArenaTrimTest, OneAllocationTrimsOnlyAsMuchAsItNeeds) {
  free(&owner, allocate(owner, burst_bytes, 120));
  const std::size_t allocations = memory.allocations();
  Blocks blocks = allocate(other, mebibyte, 120);  // more than the arena has to spare
  EXPECT_EQ(memory.allocations(), allocations);
  for (int period = 0; period < periods_to_forget; ++period) arena->end_period();
  while (arena->trim_some()) {
  }
  EXPECT_GT(memory.live_bytes(), burst_bytes / 2) << "most slabs are still in their heap";
  free(&other, blocks);
}

class DequeTrimTest : public testing::Test {
 protected:
  static constexpr Deque<int>::Index kept = 256;
  static constexpr std::size_t burst = 100'000;

  DequeTrimTest() { deque.allow_trimming_above(kept); }

  void push(std::size_t count) {
    for (std::size_t at = 0; at < count; ++at) {
      deque.reserve();
      deque.push(&items[at]);
    }
  }
  void steal(std::size_t count) {
    for (std::size_t at = 0; at < count; ++at) ASSERT_EQ(deque.steal(), &items[at]);
  }
  void pass_periods(int count) {
    for (; count != 0; --count) deque.trim();
  }

  std::vector<int> items = std::vector<int>(burst);
  test::CountingResource memory;
  Deque<int> deque{memory, 16};
};

TEST_F(DequeTrimTest, GrowingKeepsNoOldBuffer) {
  push(burst);
  EXPECT_LT(memory.live_bytes(), burst * sizeof(int*) * 3 / 2);
}

TEST_F(DequeTrimTest, ABurstComesBackWithNoHelpFromTheOwner) {
  push(burst);
  steal(burst);
  deque.reserve(8);
  pass_periods(periods_to_forget + 1);
  EXPECT_EQ(memory.live_bytes(), 0U);
  for (std::size_t at = 0; at < 8; ++at) deque.push(&items[at]);
  steal(8);
  push(burst);
  steal(burst);
}

TEST_F(DequeTrimTest, ItemsThatStayAreKeptInOrderInASmallerBuffer) {
  constexpr std::size_t left = 1000;
  push(burst);
  steal(burst - left);
  pass_periods(periods_to_forget + 1);
  EXPECT_LT(memory.live_bytes(), 4 * left * sizeof(int*));
  EXPECT_EQ(deque.steal(), &items[burst - left]);
  for (std::size_t at = burst - 1; at > burst - left; --at) ASSERT_EQ(deque.pop(), &items[at]);
  EXPECT_TRUE(deque.empty());
}

TEST_F(DequeTrimTest, AFrameThatRecursEveryOtherPeriodAllocatesNothing) {
  push(burst);
  const std::size_t allocations = memory.allocations();
  for (int frame = 0; frame < 3; ++frame) {
    steal(burst);
    pass_periods(2);
    push(burst);
  }
  EXPECT_EQ(memory.allocations(), allocations);
}

TEST_F(DequeTrimTest, ASmallBufferStaysUntilItsOwnerGivesItUp) {
  push(kept);
  steal(kept);
  pass_periods(periods_to_forget + 1);
  EXPECT_GT(memory.live_bytes(), 0U);
  deque.allow_trimming_above(0);
  pass_periods(periods_to_forget);
  EXPECT_EQ(memory.live_bytes(), 0U);
}

}  // namespace
}  // namespace takt::detail
