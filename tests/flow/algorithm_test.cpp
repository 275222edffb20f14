#include <algorithm>
#include <deque>
#include <numeric>
#include <random>
#include <stdexcept>
#include <string>
#include <utility>

#include "contract/contract.hpp"

namespace takt::test {
namespace {

TAKT_SUITE(Scan, SchedulerTest, 0);
TAKT_SUITE(Sort, SchedulerTest, 0);
TAKT_SUITE(SortInputs, SchedulerTest, 2, 2);

std::vector<int> random_numbers(std::size_t count, unsigned below) {
  std::mt19937 random{1};  // NOLINT(*-msc*): the same numbers every time
  std::vector<int> numbers(count);
  for (int& number : numbers) number = static_cast<int>(random() % below);
  return numbers;
}

/// Replaces each item with the sum of `initial` and the items up to it.
template <class T>
T scan(Scheduler& scheduler, const LoopOptions& options, std::vector<T>& items, T initial) {
  const auto partial = [&](Chunk chunk) {
    return std::accumulate(items.data() + chunk.begin, items.data() + chunk.end, T{});
  };
  return parallel_scan(scheduler, options, items.size(), std::move(initial), partial, std::plus<>{},
                       [&](Chunk chunk, T sum) {
                         for (auto i = chunk.begin; i < chunk.end; ++i) items[i] = sum += items[i];
                       });
}

TEST_P(Scan, CombinesInIndexOrderAtEverySize) {
  for (const std::size_t count : {0U, 1U, 2U, 7U, 64U, 1001U}) {
    for (const std::size_t grain : {0U, 1U, 7U, 5000U}) {
      std::vector<std::string> items;
      std::vector<std::string> expected;
      std::string total = ">";
      for (const int letter : random_numbers(count, 26)) {
        expected.push_back(total += items.emplace_back(1, static_cast<char>('a' + letter)));
      }
      EXPECT_EQ(scan<std::string>(scheduler, {.grain = grain}, items, ">"), total);
      EXPECT_TRUE(items == expected) << count << " items, grain " << grain;
    }
  }
}

TEST_P(Scan, GivesTheSameBitsAtAnyWorkerCount) {
  std::vector<float> items;
  for (const int number : random_numbers(20'000, 1000)) {
    items.push_back(1.0F / static_cast<float>(number + 1));
  }
  std::vector<float> alone = items;
  Scheduler serial{{.workers = 0, .max_workers = 1}};
  EXPECT_EQ(scan(scheduler, {}, items, 0.0F), scan(serial, {}, alone, 0.0F));
  EXPECT_TRUE(items == alone);
}

TEST_P(Sort, LeavesEqualItemsInTheSameOrderAtAnyWorkerCount) {
  std::vector<int> items = random_numbers(10'000, 1'000'000);
  std::vector<int> alone = items;
  const auto by_last_digits = [](int a, int b) { return a % 100 < b % 100; };
  Scheduler serial{{.workers = 0, .max_workers = 1}};
  parallel_sort(scheduler, items, by_last_digits);
  parallel_sort(serial, alone, by_last_digits);
  EXPECT_TRUE(std::ranges::is_sorted(items, by_last_digits));
  EXPECT_TRUE(items == alone);
}

TEST_P(Sort, TakesMoveOnlyItemsInAnyRandomAccessRange) {
  std::deque<std::unique_ptr<int>> items;
  for (int i = 0; i < 1000; ++i) items.push_back(std::make_unique<int>(i * 7 % 1000));
  parallel_sort(scheduler, {.grain = 1}, items, [](auto& a, auto& b) { return *a < *b; });
  for (int expected = 0; const auto& item : items) EXPECT_EQ(*item, expected++);
}

TEST_P(SortInputs, OfEveryShapeAndSizeAreSorted) {
  const std::array<int (*)(int, int), 7> shapes{
      [](int i, int) { return i; },
      [](int i, int) { return -i; },
      [](int, int) { return 0; },
      [](int i, int) { return i % 2; },
      [](int i, int) { return i % 17; },
      [](int i, int count) { return std::min(i, count - i); },
      [](int i, int count) { return i == count / 2 ? -1 : 0; },
  };
  for (const auto shape : shapes) {
    for (const int count : {0, 1, 2, 16, 17, 18, 100, 3000}) {
      std::vector<int> items = in_order(count);
      for (int& item : items) item = shape(item, count);
      std::vector<int> expected = items;
      std::ranges::sort(expected);
      parallel_sort(scheduler, {.grain = 1}, items);
      EXPECT_TRUE(items == expected) << count << " items";
    }
  }
}

// McIlroy's adversary settles each value as late as it can, so that every pivot is a bad one.
TEST_P(SortInputs, MadeByAnAdversaryTakeNoQuadraticTime) {
  constexpr int count = 5000;
  std::vector<int> values(count, count);
  const auto value = [&](int item) -> int& { return values[static_cast<std::size_t>(item)]; };
  int settled = 0;
  int candidate = 0;
  int comparisons = 0;
  std::vector<int> items = in_order(count);
  parallel_sort(scheduler, {.grain = 1, .max_slots = 1}, items, [&](int a, int b) {
    ++comparisons;
    if (value(a) == count && value(b) == count) value(a == candidate ? a : b) = settled++;
    if (value(a) == count || value(b) == count) candidate = value(a) == count ? a : b;
    return value(a) < value(b);
  });
  EXPECT_TRUE(std::ranges::is_sorted(items, {}, value));
  EXPECT_LT(comparisons, 100 * count);
}

#if defined(__cpp_exceptions)
TEST_P(Sort, ThrowsWhatTheComparisonThrows) {
  std::vector<int> items = random_numbers(5000, 1000);
  std::atomic<int> left = 8000;
  const auto less = [&](int a, int b) { return --left > 0 ? a < b : throw std::range_error{"x"}; };
  EXPECT_THROW(parallel_sort(scheduler, items, less), std::range_error);
}

TEST_P(Scan, ThrowsWhatTheSecondPassThrows) {
  const auto size = [](Chunk chunk) { return chunk.end - chunk.begin; };
  const auto explode = [](Chunk, std::size_t) { throw std::range_error{"x"}; };
  EXPECT_THROW(parallel_scan(scheduler, 1000, std::size_t{0}, size, std::plus<>{}, explode),
               std::range_error);
}
#endif

}  // namespace
}  // namespace takt::test
