// From its second call on, a loop is cut by what it cost before.

#include <gtest/gtest.h>

#include <atomic>
#include <chrono>
#include <functional>
#include <takt/takt.hpp>
#include <thread>

#include "os/os.hpp"
#include "support/fixture.hpp"
#include "support/gate.hpp"

namespace takt::test {
namespace {

using namespace std::chrono_literals;

TAKT_SUITE(LoopCost, SchedulerTest, 0);
TAKT_SUITE(LoopCostWithWorkers, SchedulerTest, 1);

void work_for(std::chrono::duration<double> span) {
  const auto began = std::chrono::steady_clock::now();
  while (std::chrono::steady_clock::now() - began < span) {
  }
}

TEST_P(LoopCost, ChunksStillCoverEachItemOnceAsALoopsCostChanges) {
  for (const std::size_t count : {64U, 1000U, 4097U, 65'536U}) {
    for (const auto cost : {0ns, 0ns, 0ns, 5'000ns, 5'000ns, 20'000ns, 20'000ns, 0ns, 200'000ns}) {
      std::atomic<std::size_t> items = 0;
      std::atomic<std::size_t> sum = 0;
      parallel_for_chunks(scheduler, count, [&](Chunk chunk) {
        const std::size_t size = chunk.end - chunk.begin;
        if (cost != 0ns) work_for(cost * size / count);
        items += size;
        sum += (chunk.begin + chunk.end - 1) * size;
      });
      ASSERT_EQ(items, count);
      ASSERT_EQ(sum, count * (count - 1));
    }
  }
}

TEST_P(LoopCostWithWorkers, ALoopThatWasTinyIsSharedOnceItsItemsAreSlow) {
  if (detail::os::usable_cpus() == 1) GTEST_SKIP() << "a loop that was short then has no helper";
  const std::thread::id caller = std::this_thread::get_id();
  Counter helped;
  const auto loop = [&](bool is_slow) {
    parallel_for_chunks(scheduler, 4096, [&](Chunk chunk) {
      if (!is_slow) return;
      if (std::this_thread::get_id() != caller) helped.add();
      chunk.begin == 0 ? work_for(100us) : helped.await(1);
    });
  };
  for (int round = 0; round < 100; ++round) loop(false);
  loop(true);
  EXPECT_GE(helped.value(), 1);
}

TEST_P(LoopCostWithWorkers, ALoopWhoseLastItemsTurnedSlowIsSharedFromItsNextCall) {
  constexpr std::size_t count = 4096;
  const std::thread::id caller = std::this_thread::get_id();
  Counter helped;
  const auto loop = [&](const std::function<void(Chunk)>& body) {
    parallel_for_chunks(scheduler, count, body);
  };
  for (int round = 0; round < 100; ++round) loop([](Chunk) {});
  loop([](Chunk chunk) {
    if (chunk.end == count) work_for(20ms);
  });
  loop([&](Chunk chunk) {
    if (std::this_thread::get_id() != caller) helped.add();
    if (chunk.begin >= count / 16) helped.await(1);
  });
  EXPECT_GE(helped.value(), 1);
}

}  // namespace
}  // namespace takt::test
