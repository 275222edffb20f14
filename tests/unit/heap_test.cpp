#include "memory/heap.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <memory_resource>
#include <random>
#include <set>
#include <vector>

#include "memory/arena.hpp"

namespace takt::detail {
namespace {

class HeapTest : public testing::TestWithParam<std::size_t> {
 protected:
  // Whole slabs, so that no block is left over.
  std::vector<std::byte*> take_three_slabs() {
    const std::size_t size = GetParam();
    const std::size_t each = std::max<std::size_t>(
        size <= SizeClass::largest_shared ? (Slab::bytes - Slab::header_bytes) / size : 0, 1);
    std::vector<std::byte*> blocks(3 * each);
    for (std::byte*& block : blocks) block = owner.allocate(size, alignof(void*));
    return blocks;
  }

  // Frees them in random order, each through the owner's heap, another heap or none.
  void scatter(std::vector<std::byte*> blocks) {
    std::mt19937 random{1};  // NOLINT(cert-msc*): the same in every run
    std::ranges::shuffle(blocks, random);
    const std::array<Heap*, 3> ways{&owner, &other, nullptr};
    for (std::byte* block : blocks) Heap::free(ways.at(random() % ways.size()), block);
    other.flush();
  }

  Arena::Owner arena = Arena::make(nullptr, *std::pmr::new_delete_resource());
  Heap& owner = arena->make_heap();
  Heap& other = arena->make_heap();
};

INSTANTIATE_TEST_SUITE_P(Sizes, HeapTest,
                         testing::Values(64, 72, 120, 248, 256, 4096, 8192, SizeClass::largest));

TEST_P(HeapTest, EveryBlockComesBackOnceWhicheverWayItWasFreed) {
  const std::vector<std::byte*> first = take_three_slabs();
  scatter(first);
  const std::vector<std::byte*> second = take_three_slabs();
  EXPECT_EQ(std::set(first.begin(), first.end()).size(), first.size());
  EXPECT_EQ(std::multiset(second.begin(), second.end()), std::multiset(first.begin(), first.end()));
  scatter(second);
}

TEST_P(HeapTest, BlocksThatCameBackInDisorderAreHandedOutInRows) {
  std::vector<std::byte*> blocks = take_three_slabs();
  std::ranges::shuffle(blocks, std::mt19937{1});  // NOLINT(cert-msc*): the same in every run
  for (std::byte* block : blocks) other.free(block);
  other.flush();

  blocks = take_three_slabs();
  int breaks = 0;
  for (std::size_t at = 1; at < blocks.size(); ++at)
    breaks += blocks[at] == blocks[at - 1] + GetParam() ? 0 : 1;
  EXPECT_LE(breaks, 3) << "one for each slab";
  scatter(blocks);
}

}  // namespace
}  // namespace takt::detail
