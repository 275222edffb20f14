// Parallel loops and reductions.

#include <algorithm>
#include <bit>
#include <cstdint>
#include <deque>
#include <limits>
#include <mutex>
#include <string>

#include "contract.hpp"

namespace takt::test {
namespace {

TAKT_SUITE(Loops, SchedulerTest, 0);
TAKT_SUITE(LoopsWithWorkers, SchedulerTest, 1);
TAKT_SUITE(Reduce, SchedulerTest, 0);
TAKT_SUITE(LaunchFor, SchedulerTest, 0);

constexpr std::size_t most = std::numeric_limits<std::size_t>::max();

// Expects a loop's chunks to tile its items, and all but one to be at least `grain` long.
void expect_tiling(Scheduler& scheduler, std::size_t count, std::size_t grain) {
  SCOPED_TRACE(testing::Message{} << count << " items, grain " << grain);
  std::mutex mutex;
  std::vector<Chunk> chunks;
  parallel_for_chunks(scheduler, {.grain = grain}, count, [&](Chunk chunk) {
    const std::scoped_lock lock{mutex};
    chunks.push_back(chunk);
  });
  std::ranges::sort(chunks, {}, &Chunk::begin);
  std::size_t covered = 0;
  int remainders = 0;
  for (const Chunk& chunk : chunks) {
    ASSERT_EQ(chunk.begin, covered);
    ASSERT_GT(chunk.end, chunk.begin);
    covered = chunk.end;
    if (chunk.end - chunk.begin < grain) ++remainders;
  }
  EXPECT_EQ(covered, count);
  EXPECT_LE(remainders, 1);
}

TEST_P(Loops, ChunksCoverEachItemOnceAndRespectTheGrain) {
  for (const std::size_t count : {0U, 1U, 2U, 63U, 64U, 65U, 1000U, 10'007U}) {
    for (const std::size_t grain : {0U, 1U, 7U, 64U, 20'000U})
      expect_tiling(scheduler, count, grain);
  }
}

TEST_P(Loops, CountsAndGrainsNearTheLimitDoNotOverflow) {
  for (const std::size_t count : {most, most - 1, most / 2 + 1}) {
    for (const std::size_t grain : {std::size_t{0}, most / 1000, most / 2 + 1, most - 1, most}) {
      expect_tiling(scheduler, count, grain);
    }
  }
  expect_tiling(scheduler, 10, most);
}

TEST_P(Loops, TheCountMayBeAnyIntegerAndZeroOrLessRunsNothing) {
  std::atomic<int> ran = 0;
  const auto count = [&](std::size_t) { ++ran; };
  parallel_for(scheduler, 0, count);
  parallel_for(scheduler, -1, count);
  parallel_for(scheduler, std::numeric_limits<std::int64_t>::min(), count);
  EXPECT_EQ(ran, 0);
  parallel_for(scheduler, std::uint8_t{255}, count);
  parallel_for(scheduler, short{45}, count);
  EXPECT_EQ(ran, 300);
}

TEST_P(Loops, ForEachVisitsTheItemsInPlace) {
  std::deque<int> items(5000, 1);
  parallel_for_each(scheduler, items, [](int& item) { ++item; });
  parallel_for_each(scheduler, {.grain = 10}, items, [](auto& item) { item *= 3; });
  EXPECT_EQ(std::ranges::count(items, 6), 5000);
}

TEST_P(Loops, AMoveOnlyCaptureStaysIntactForEveryChunk) {
  Lifetime capture;
  std::atomic<int> intact = 0;
  parallel_for(scheduler, {.grain = 1}, 1000,
               [&, token = capture.token()](std::size_t) { intact += token.intact() ? 1 : 0; });
  EXPECT_EQ(intact, 1000);
  EXPECT_EQ(capture.alive(), 0);
}

TEST_P(Loops, ASlotIsBelowTheLimitAndNeverShared) {
  for (const std::size_t limit : {std::size_t{0}, std::size_t{2}, std::size_t{3}, most}) {
    const std::size_t slots = std::min(limit == 0 ? most : limit, scheduler.max_slots());
    std::vector<int> in_use(slots);
    parallel_for_chunks(scheduler, {.grain = 1, .max_slots = limit}, 500, [&](Chunk chunk) {
      ASSERT_LT(chunk.slot, slots);
      EXPECT_EQ(++in_use[chunk.slot], 1);
      // A nested wait is where a thread could be tempted into a second chunk of the same loop.
      scheduler.launch(std::this_thread::yield).wait();
      --in_use[chunk.slot];
    });
  }
}

TEST_P(Loops, OneSlotMeansSerialOnTheCaller) {
  Steps steps;
  parallel_for(scheduler, {.grain = 1, .max_slots = 1}, 1000, [&, caller = here()](std::size_t i) {
    steps.push_back(here() == caller ? static_cast<int>(i) : -1);
  });
  EXPECT_EQ(steps, in_order(1000));
}

TEST_P(Loops, MaxSlotsIsAConstant) {
  const std::size_t slots = scheduler.max_slots();
  EXPECT_GT(slots, static_cast<std::size_t>(workers()));
  scheduler.set_workers(3);
  const NamedThread game{scheduler, "Game"};
  EXPECT_EQ(scheduler.max_slots(), slots);
}

TEST_P(Loops, TheyNestAndWorkFromAnyThread) {
  const auto nest = [&] {
    Tally tally{8000};
    parallel_for(scheduler, 20, [&](std::size_t a) {
      parallel_for(scheduler, {.grain = 1}, 20, [&](std::size_t b) {
        parallel_for(scheduler, 20, [&](std::size_t c) { tally.visit(a * 400 + b * 20 + c); });
      });
    });
    EXPECT_TRUE(tally.each_once());
  };
  NamedThread render{scheduler, "Render"};
  render.start();
  const Task<> others = when_all(scheduler, render.launch(nest), scheduler.launch(nest),
                                 scheduler.launch(background, nest));
  race({nest, nest});
  others.wait();
}

TEST_P(Loops, TheCallerFinishesAloneIfNoWorkerTurnsUp) {
  const BusyWorkers busy{scheduler};
  for (int round = 0; round < 100; ++round) {
    Tally tally{100};
    parallel_for(scheduler, {.grain = 1}, 100, [&](std::size_t i) { tally.visit(i); });
    ASSERT_TRUE(tally.each_once());
  }
}

TEST_P(Loops, AWorkerThatComesLateLeavesAnEndedLoopAlone) {
  for (int round = 0; round < 3000; ++round) {
    std::vector<int> items(8);
    parallel_for_each(scheduler, {.grain = 1}, items, [round](int& item) {
      jitter(round / 50);
      ++item;
    });
    ASSERT_EQ(std::ranges::count(items, 1), 8);
  }
}

TEST_P(Loops, EveryItemRunsInATaskWhoseGroupIsCancelled) {
  TaskGroup group{scheduler};
  Tally tally{100};
  group.post([&] {
    group.cancel();
    parallel_for(scheduler, {.grain = 1}, 100, [&](std::size_t i) { tally.visit(i); });
  });
  EXPECT_EQ(group.wait(), Status::cancelled);
  EXPECT_TRUE(tally.each_once());
}

TEST_P(LoopsWithWorkers, EveryWorkerCanJoinInAndSlotsAreDense) {
  const int threads = workers() + 1;
  Counter begun;
  Tally slots{static_cast<std::size_t>(threads)};
  let_others_run();
  parallel_for_chunks(scheduler, {.grain = 1}, threads, [&](Chunk chunk) {
    slots.visit(chunk.slot);
    begun.add();
    begun.await(threads);
  });
  EXPECT_TRUE(slots.each_once());
}

TEST_P(LoopsWithWorkers, WorkersJoinInAtTheLoopsPriority) {
  const BusyWorkers others{scheduler, 1};
  BusyWorkers last{scheduler, workers() - 1};
  const Task<> rival = scheduler.launch(nothing);
  Counter begun;
  parallel_for(scheduler, {.priority = Priority::high, .grain = 1}, 2, [&](std::size_t) {
    last.release();
    EXPECT_EQ(rival.status(), Status::pending);
    begun.add();
    begun.await(2);
  });
}

double harmonic(Scheduler& scheduler, std::size_t grain) {
  const auto partial = [](Chunk chunk) {
    double sum = 0;
    for (std::size_t i = chunk.begin; i < chunk.end; ++i) sum += 1.0 / static_cast<double>(i + 1);
    return sum;
  };
  return parallel_reduce(scheduler, {.grain = grain}, 100'003, 0.0, partial, std::plus<>{});
}

TEST_P(Reduce, GivesTheSameBitsAtAnyWorkerCount) {
  Scheduler serial{{.workers = 0, .max_workers = 1}};
  for (const std::size_t grain : {0U, 1U, 1000U}) {
    const double sum = harmonic(scheduler, grain);
    EXPECT_NEAR(sum, 12.090176, 1e-5);
    EXPECT_EQ(std::bit_cast<std::uint64_t>(sum),
              std::bit_cast<std::uint64_t>(harmonic(serial, grain)));
  }
}

TEST_P(Reduce, CombinesInIndexOrderStartingFromTheInitialValue) {
  const auto list = [](Chunk chunk) {
    std::string text;
    for (std::size_t i = chunk.begin; i < chunk.end; ++i) text += std::to_string(i) + ' ';
    return text;
  };
  const std::string start = "items: ";
  EXPECT_EQ(parallel_reduce(scheduler, {.grain = 3}, 2000, start, list, std::plus<>{}),
            start + list({.end = 2000}));
  EXPECT_EQ(parallel_reduce(scheduler, -1, start, list, std::plus<>{}), start);
}

TEST_P(Reduce, ACountNearTheLimitDoesNotOverflow) {
  const auto length = [](Chunk chunk) { return chunk.end - chunk.begin; };
  for (const std::size_t grain : {std::size_t{0}, std::size_t{1}, most - 1}) {
    EXPECT_EQ(
        parallel_reduce(scheduler, {.grain = grain}, most, std::size_t{0}, length, std::plus<>{}),
        most);
  }
}

TEST_P(LaunchFor, WaitsForPrerequisitesWithoutBlockingAndKeepsItsBody) {
  const Event start{scheduler};
  Lifetime capture;
  Tally tally{5000};
  const Task<> loop =
      launch_for(scheduler, after(start), 5000, [&, token = capture.token()](Chunk chunk) {
        if (token.intact()) tally.visit(chunk);
      });
  EXPECT_EQ(loop.wait_for(1ms), Status::pending);
  EXPECT_EQ(capture.alive(), 1);
  start.trigger();
  EXPECT_EQ(loop.wait(), Status::done);
  EXPECT_EQ(capture.alive(), 0);
  EXPECT_TRUE(tally.each_once());
}

TEST_P(LaunchFor, AnEmptyLoopStillWaitsForItsPrerequisites) {
  const Event start{scheduler};
  const Task<> loop = launch_for(scheduler, after(start), -5, [](Chunk) { must_not_run(); });
  EXPECT_EQ(loop.wait_for(1ms), Status::pending);
  start.trigger();
  EXPECT_EQ(loop.wait(), Status::done);
}

TEST_P(LaunchFor, EachLoopOfAChainSeesAllOfTheLast) {
  std::vector<int> items(256);
  Task<> chain;
  for (int round = 0; round < 100; ++round) {
    chain =
        launch_for(scheduler, {.grain = 4}, after(chain), items.size(), [&, round](Chunk chunk) {
          for (std::size_t i = chunk.begin; i < chunk.end; ++i)
            ++items[round % 2 == 0 ? i : 255 - i];
        });
  }
  chain.wait();
  EXPECT_EQ(std::ranges::count(items, 100), 256);
}

TEST_P(LaunchFor, CancellingSkipsChunksAndNeverLooksLikeSuccess) {
  const Event start{scheduler};
  std::atomic<std::size_t> ran = 0;
  Task<> loop;
  loop =
      launch_for(scheduler, {.grain = 1, .max_slots = 2}, after(start), 100'000, [&](Chunk chunk) {
        loop.cancel();
        ran += chunk.end - chunk.begin;
      });
  start.trigger();
  EXPECT_EQ(loop.wait(), Status::cancelled);
  EXPECT_LT(ran, 100'000U);
}

}  // namespace
}  // namespace takt::test
