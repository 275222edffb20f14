// Cutting a loop by what its items cost, with costs that the test makes up.

#include "graph/ranges.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <limits>
#include <random>

#include "graph/systems.hpp"

namespace takt::test {
namespace {

using detail::RangeTable;

class Ranges : public testing::Test {
 protected:
  Ranges() { table.set_storage(storage); }

  /// One thread runs a whole pass. Returns its ranges in the order in which it claimed them.
  std::vector<Chunk> run(const RangeTable::Request& request,
                         const std::function<detail::Ticks(Chunk)>& cost, std::size_t stripe = 0) {
    table.cut(request);
    std::vector<Chunk> claimed;
    RangeTable::Walk walk{table, stripe, request.threads};
    for (Chunk chunk; walk.next(chunk); claimed.push_back(chunk)) walk.note(cost(chunk));
    return claimed;
  }

  static detail::Ticks width(Chunk chunk) { return chunk.end - chunk.begin; }

  std::array<RangeTable::Range, 64> storage;
  RangeTable table;
};

TEST_F(Ranges, CoverAnyCountOnceInWholeGrainsWhateverTheCostsWere) {
  std::mt19937_64 random{1};  // NOLINT(*-msc*): the same cases every time
  const auto any_size = [&] {
    const std::size_t bits = random() % std::numeric_limits<std::size_t>::digits;
    return std::max<std::size_t>(static_cast<std::size_t>(random()) >> bits, 1);
  };
  for (int round = 0; round < 2000; ++round) {
    const std::size_t items = round % 2 == 0 ? any_size() : random() % 300;
    const std::size_t grain = round % 3 == 0 ? any_size() : 1 + random() % 3;
    std::vector<Chunk> ranges = run(
        {items, grain, 1 + random() % 80, 3}, [&](Chunk) { return random() >> (random() % 64); },
        1);
    std::ranges::sort(ranges, {}, &Chunk::begin);
    std::size_t next = 0;
    for (const Chunk range : ranges) {
      ASSERT_EQ(range.begin, std::exchange(next, range.end));
      ASSERT_EQ(range.begin % grain, 0U);
      ASSERT_TRUE(range.begin < range.end || items == 0);
    }
    ASSERT_EQ(next, items);
  }
}

TEST_F(Ranges, AThreadKeepsItsStripeAndThenTakesTheSmallEndOfItsNeighbours) {
  run({10240, 1, 8, 2}, width);
  for (int frame = 0; frame < 3; ++frame) {
    const std::vector<Chunk> ranges = run({10240, 1, 8, 2}, width, 1);
    std::vector<std::size_t> begins;
    begins.reserve(ranges.size());
    for (const Chunk range : ranges) begins.push_back(range.begin / 512);
    EXPECT_THAT(begins, testing::ElementsAre(10, 14, 17, 19, 9, 7, 4, 0));
  }
}

TEST_F(Ranges, CostlyItemsGetRangesOfTheirOwnWhichStartDearestFirst) {
  const auto cost = [](Chunk chunk) {
    const auto has = [chunk](std::size_t item) { return chunk.begin <= item && item < chunk.end; };
    return width(chunk) + (has(700) ? 2000 : 0) + (has(701) ? 1000 : 0) + (has(990) ? 3000 : 0);
  };
  for (int frame = 0; frame < 3; ++frame) run({1000, 1, 64, 4}, cost);
  for (int frame = 0; frame < 3; ++frame) {
    const std::vector<Chunk> ranges = run({1000, 1, 64, 4}, cost);
    EXPECT_THAT((std::array{cost(ranges[0]), cost(ranges[1]), cost(ranges[2])}),
                testing::ElementsAre(3001, 2001, 1001));
  }
}

}  // namespace
}  // namespace takt::test
