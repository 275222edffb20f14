// A loop is cut by what it cost before, and corrects that while it runs.

#include <gtest/gtest.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <functional>
#include <mutex>
#include <takt/takt.hpp>
#include <thread>
#include <utility>
#include <vector>

#include "base/ticks.hpp"
#include "parallel/plan.hpp"
#include "parallel/sample.hpp"
#include "support/fixture.hpp"
#include "support/gate.hpp"
#include "thread/loop_costs.hpp"

namespace takt::test {
namespace {

using namespace std::chrono_literals;

TAKT_SUITE(LoopCost, SchedulerTest, 0);
TAKT_SUITE(LoopSpike, SchedulerTest, 1, 8);

constexpr std::size_t spike_items = 4096;
// Enough for a prediction to fall from any earlier cost.
constexpr int quiet_rounds = 150;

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

// How many threads ran items from `first` up to `last`, in the one call in which those are slow.
// They are ever slower until all threads have come, so a thread that was called has time to.
int threads_in_a_spike(Scheduler& scheduler, std::chrono::nanoseconds usual_cost, std::size_t first,
                       std::size_t last) {
  const int threads = scheduler.workers() + 1;
  std::vector<int> slow_chunks(scheduler.max_slots());
  std::atomic<int> came = 0;
  const auto loop = [&](bool is_spike) {
    parallel_for_chunks(scheduler, spike_items, [&](Chunk chunk) {
      if (usual_cost != 0ns) work_for(usual_cost * (chunk.end - chunk.begin) / spike_items);
      if (!is_spike || chunk.end <= first || chunk.begin >= last) return;
      if (++slow_chunks[chunk.slot] == 1) ++came;
      if (came != threads) std::this_thread::sleep_for(1ms * slow_chunks[chunk.slot]);
    });
  };
  for (int round = 0; round < quiet_rounds; ++round) loop(false);
  let_others_run();
  loop(true);
  return came;
}

TEST_P(LoopSpike, EveryWorkerSharesALoopInTheCallInWhichItTurnsHeavy) {
  constexpr std::size_t width = spike_items / 3;
  for (const auto usual_cost : {0ns, 10'000ns}) {
    for (const std::size_t first : {std::size_t{0}, width + 7, spike_items - width}) {
      EXPECT_EQ(threads_in_a_spike(scheduler, usual_cost, first, first + width), workers() + 1)
          << "from item " << first << ", after calls of " << usual_cost.count() << " ns";
    }
  }
}

using Body = std::function<void(Chunk)>;

// On four threads, 16 adjacent slow items of 1,024 are shared evenly if no chunk has more than 4.
class SlowItems : public testing::Test {
 protected:
  static constexpr std::size_t count = 1024;
  static constexpr std::size_t share = 4;

  // Each kind of loop, as a function of its options.
  std::vector<std::function<void(const LoopOptions&)>> every_kind() {
    const auto partial = [this](Chunk chunk) { return body_(chunk), 0; };
    return {
        [this](const LoopOptions& options) {
          parallel_for_chunks(scheduler, options, count, body_);
        },
        [this](const LoopOptions& options) { launch_for(scheduler, options, count, body_).wait(); },
        [this, partial](const LoopOptions& options) {
          parallel_reduce(scheduler, options, count, 0, partial, std::plus<>{});
        }};
  }

  // The most slow items that `loop` put into one chunk.
  std::size_t longest_slow_run(const std::function<void()>& loop) {
    longest_ = 0;
    is_slow_ = true;
    loop();
    is_slow_ = false;
    return longest_;
  }

  void run(Chunk chunk) {
    constexpr std::size_t first = 501;
    constexpr std::size_t last = first + 16;
    if (!is_slow_ || chunk.end <= first || chunk.begin >= last) return;
    const std::size_t items = std::min(chunk.end, last) - std::max(chunk.begin, first);
    std::this_thread::sleep_for(1ms * items);
    const std::scoped_lock lock{mutex_};
    longest_ = std::max(longest_, items);
  }

  Scheduler scheduler{{.workers = 3}};

 private:
  Body body_ = [this](Chunk chunk) { run(chunk); };
  bool is_slow_ = false;
  std::mutex mutex_;
  std::size_t longest_ = 0;
};

TEST_F(SlowItems, AreSpreadFromALoopsFirstCallOn) {
  for (const auto& loop : every_kind()) {
    for (int call = 0; call < 3; ++call) EXPECT_LE(longest_slow_run([&] { loop({}); }), share);
  }
}

TEST_F(SlowItems, AreSpreadAgainOnceTheyHaveBeenSeen) {
  for (const auto& loop : every_kind()) {
    for (int round = 0; round < quiet_rounds; ++round) loop({});
    longest_slow_run([&] { loop({}); });
    loop({});
    EXPECT_LE(longest_slow_run([&] { loop({}); }), share);
  }
}

TEST_F(SlowItems, AreAlwaysSpreadWithAGrainOfOne) {
  for (const auto& loop : every_kind()) {
    for (int round = 0; round < quiet_rounds; ++round) loop({.grain = 1});
    EXPECT_LE(longest_slow_run([&] { loop({.grain = 1}); }), share);
  }
}

TEST_F(SlowItems, AreSpreadAfterATinyLoopOfAnotherName) {
  for (const auto& loop : every_kind()) {
    for (int round = 0; round < quiet_rounds; ++round) loop({.name = "tiny"});
    EXPECT_LE(longest_slow_run([&] { loop({.name = "heavy"}); }), share);
  }
}

TEST_F(SlowItems, AreSpreadAfterATinyLoopBehindAnotherFunctionOfTheSameType) {
  const Body tiny = [](Chunk) {};
  const Body heavy = [this](Chunk chunk) { run(chunk); };
  for (int round = 0; round < quiet_rounds; ++round) parallel_for_chunks(scheduler, count, tiny);
  EXPECT_LE(longest_slow_run([&] { parallel_for_chunks(scheduler, count, heavy); }), share);
}

int one(std::size_t /*item*/) { return 1; }
int two(std::size_t /*item*/) { return 2; }

TEST(LoopTarget, TellsFunctionsApartHoweverTheyArePassed) {
  using detail::target_of;
  EXPECT_NE(target_of(one), target_of(two));
  EXPECT_NE(target_of(&one), target_of(&two));
  const std::function<int(std::size_t)> first = one;
  const std::function<int(std::size_t)> second = two;
  EXPECT_NE(target_of(first), target_of(second));
  EXPECT_EQ(target_of(detail::adapt(first, [] {})), target_of(first));
}

TEST(LoopCosts, ACostRisesAtOnceAndFallsSlowly) {
  detail::LoopCosts costs;
  const detail::LoopCosts::Key key{1};
  EXPECT_EQ(costs.predict(key, 10), std::nullopt);
  costs.note(key, 10, 100);
  costs.note(key, 10, 8000);
  EXPECT_EQ(costs.predict(key, 20), 16'000);
  costs.note(key, 10, 100);
  EXPECT_GT(costs.predict(key, 10), 4000);
  for (int round = 0; round < quiet_rounds; ++round) costs.note(key, 10, 100);
  EXPECT_EQ(costs.predict(key, 10), 100);
}

TEST(LoopCosts, DozensOfLoopsAreRememberedTogether) {
  constexpr std::uintptr_t loops = 48;
  detail::LoopCosts costs;
  for (std::uintptr_t loop = 1; loop <= loops; ++loop) costs.note({loop * 64}, 1, loop);
  for (std::uintptr_t loop = 1; loop <= loops; ++loop)
    EXPECT_EQ(costs.predict({loop * 64}, 1), static_cast<double>(loop));
}

TEST(LoopPlan, RepeatedPreemptionShrinksChunksOnlyOnce) {
  auto plan = detail::LoopPlan::make({}, 1'000'000'000, 7);
  plan.size_chunks(detail::LoopPlan::unknown_cost);
  const std::size_t shrunk = plan.largest_chunk_after({0, plan.largest, 0}, detail::roughly(4ms));
  EXPECT_LT(shrunk, plan.largest);
  EXPECT_EQ(plan.largest_chunk_after({0, shrunk, 0}, detail::roughly(4ms)), shrunk);
}

TEST(LoopPlan, ACostThatEachChunkPaysDoesNotMultiplyTheChunksFromCallToCall) {
  constexpr std::size_t items = std::size_t{1} << 30;
  constexpr auto cost_of_a_chunk = static_cast<double>(detail::roughly(10ms));
  double cost = cost_of_a_chunk;
  for (int call = 0; call < 20; ++call) {
    detail::LoopPlan plan = detail::LoopPlan::make({}, items, 3);
    plan.size_chunks(cost);
    const std::size_t chunks =
        items / plan.largest_chunk_after({0, plan.largest, 0}, detail::roughly(1s));
    ASSERT_LE(chunks, 4 * 1024U) << "in call " << call;
    cost = static_cast<double>(chunks) * cost_of_a_chunk;
  }
}

TEST(LoopSample, MeetsEveryRunOf32ItemsInALoopOf1024) {
  std::size_t last_point = 0;
  detail::LoopSample{detail::LoopPlan::make({}, 1024, 1)}.run(
      [&](Chunk chunk) { EXPECT_LE(chunk.end - std::exchange(last_point, chunk.end), 32U); });
  EXPECT_EQ(last_point, 1024U);
}

TEST(LoopSample, WithTheRestItCoversEachItemOnceInWholeGrains) {
  for (const std::size_t grain : {1U, 7U}) {
    for (std::size_t count = 64 * grain; count < 3000 * grain; count += 1 + count / 50) {
      const detail::LoopSample sample{detail::LoopPlan::make({.grain = grain}, count, 1)};
      std::vector<int> visits(count);
      const auto visit = [&](Chunk chunk) {
        ASSERT_LT(chunk.begin, chunk.end);
        ASSERT_EQ(chunk.begin % grain, 0U);
        for (std::size_t at = chunk.begin; at != chunk.end; ++at) ++visits.at(at);
      };
      sample.run(visit);
      for (std::size_t at = 0; at < sample.rest_size(); at += 45 * grain)
        sample.run_rest({at, std::min(at + 45 * grain, sample.rest_size()), 0}, visit);
      ASSERT_EQ(visits, std::vector<int>(count, 1)) << count << " items, grain " << grain;
    }
  }
}

}  // namespace
}  // namespace takt::test
