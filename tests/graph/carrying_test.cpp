// Loops through which a thread carries a range of items.

#include <algorithm>
#include <stdexcept>

#include "graph/systems.hpp"
#include "support/misuse.hpp"

namespace takt::test {
namespace {

using testing::StartsWith;

TAKT_SUITE(CarryingAlone, SystemsTest, 0, 0);
TAKT_SUITE(Carrying, SystemsTest, 0);
TAKT_SUITE(CarryingOnWorkers, SystemsTest, 2, 8);

TEST_P(CarryingAlone, ARangeGoesThroughADiamondAndPastAnUnrelatedLoop) {
  Column other;
  graph.add_for(writes_each(x), many, calls.of('a'));
  graph.add_for(uses(reads_each(x), writes_each(y)), many, calls.of('b'));
  graph.add_for(writes_each(other), many, no_items);
  graph.add_for(uses(reads_each(x), writes_each(z)), many, calls.of('c'));
  graph.add_for(reads_each(y, z), many, calls.of('d'));
  for (int run = 0; run < 5; ++run) EXPECT_THAT(turns(), StartsWith("abcdabcd"));
}

TEST_P(CarryingAlone, ANeighbourReaderDividesTheLoopsIntoTwoPasses) {
  graph.add_for(writes_each(x), many, calls.of('a'));
  graph.add_for(writes_each(x), many, calls.of('b'));
  graph.add_for(uses(reads(x), writes_each(y)), many, calls.of('c'));
  graph.add_for(writes_each(y), many, calls.of('d'));
  const std::string order = turns();
  EXPECT_THAT(order, StartsWith("abab"));
  EXPECT_THAT(order, testing::EndsWith("cdcd"));
  EXPECT_LT(order.rfind('b'), order.find('c'));
}

TEST_P(CarryingAlone, ASerialNodeThatALaterLoopNeedsGoesFirst) {
  int time_step = 0;
  graph.add_for(writes_each(x), many, calls.of('a'));
  graph.add(writes(time_step), [&] { calls.of('s')({}); });
  graph.add_for(uses(reads(time_step), writes_each(x)), many, calls.of('b'));
  for (int run = 0; run < 5; ++run) EXPECT_THAT(turns(), StartsWith("sabab"));
}

TEST_P(CarryingAlone, CountsAreAskedForOnceAndComparedInEachRun) {
  std::size_t count = 0;
  int asked = 0;
  graph.add_for(writes_each(x), many, calls.of('a'));
  graph.add_for(writes_each(x), [&] { return ++asked, count; }, calls.of('b'));
  count = many;
  EXPECT_THAT(turns(), StartsWith("abab"));
  count = many + 1;
  EXPECT_EQ(turns(), "ab");
  count = 0;
  EXPECT_EQ(turns(), "a");
  count = many;
  EXPECT_THAT(turns(), StartsWith("abab"));
  EXPECT_EQ(asked, 4);
}

TEST_P(Carrying, AChainThatIsLongerThanABandKeepsItsOrder) {
  constexpr int loops = 200;
  x.resize(100);
  for (int loop = 0; loop < loops; ++loop) {
    graph.add_for(writes_each(x), x.size(), [this, loop](Chunk chunk) {
      for (std::size_t i = chunk.begin; i < chunk.end; ++i) x[i] += x[i] == loop ? 1 : 0;
    });
  }
  EXPECT_EQ(graph.launch().wait(), Status::done);
  EXPECT_THAT(x, testing::Each(loops));
}

TEST_P(Carrying, EachLoopKeepsItsGrainAndItsSlots) {
  const std::array<LoopOptions, 5> options{
      {{.grain = 6}, {.grain = 10}, {.grain = 4001}, {.max_slots = 2}, {.max_slots = 1}}};
  for (std::size_t at = 0; at < options.size(); ++at)
    graph.add_for(options.at(at), writes_each(x), many, calls.of(static_cast<char>(at)));
  for (int run = 0; run < 3; ++run) {
    turns();
    for (const auto [loop, chunk] : calls.all()) {
      const LoopOptions& own = options.at(static_cast<std::size_t>(loop));
      ASSERT_LT(chunk.begin, chunk.end);
      ASSERT_EQ(chunk.begin % std::max<std::size_t>(own.grain, 1), 0U);
      ASSERT_LT(chunk.slot, own.max_slots != 0 ? own.max_slots : scheduler.max_slots());
    }
  }
}

TEST_P(Carrying, WhatFollowsAChunkWaitsForItsChildren) {
  x.resize(20);
  const auto add_later = [this](int before) {
    return [this, before](Chunk chunk) {
      for (std::size_t i = chunk.begin; i < chunk.end; ++i) {
        EXPECT_EQ(x[i], before);
        this_task::complete_after(scheduler.launch([this, i] { ++x[i]; }));
      }
    };
  };
  graph.add_for(writes_each(x), x.size(), add_later(0));
  graph.add_for(writes_each(x), x.size(), add_later(1));
  graph.add(reads(x), [this] { EXPECT_THAT(x, testing::Each(2)); });
  EXPECT_EQ(graph.launch().wait(), Status::done);
}

TEST_P(Carrying, CancellingStopsEveryLoopAndSparesTheNextRun) {
  const Event go{scheduler};
  Task<> run;
  graph.add_for(writes_each(x), many, [&](Chunk) { run.cancel(); });
  graph.add_for(writes_each(x), many, no_items);
  graph.add(reads(x), journal.step(0));
  run = graph.launch(after(go));
  go.trigger();
  EXPECT_EQ(run.wait(), Status::cancelled);
  EXPECT_EQ(graph.launch().wait(), Status::done);
  EXPECT_EQ(journal.steps(), in_order(1));
}

TEST_P(CarryingOnWorkers, ALoopDoesNotWaitForWhatOnlyALaterLoopNeeds) {
  Gate first_loop_ran;
  graph.add_for(writes_each(x), many, [&](Chunk) { first_loop_ran.open(); });
  graph.add(writes(y), [&] { first_loop_ran.wait(); });
  graph.add_for(uses(reads(y), writes_each(x)), many, no_items);
  EXPECT_EQ(graph.launch().wait(), Status::done);
}

TEST_P(CarryingOnWorkers, LoopsOfOneItemThatShareOnlyAFollowerRunTogether) {
  Counter met;
  const auto meet = [&](Chunk) {
    met.add();
    met.await(2);
  };
  graph.add_for(writes_each(x), 1, meet);
  graph.add_for(writes_each(y), 1, meet);
  graph.add_for(reads_each(x, y), 1, no_items);
  EXPECT_EQ(graph.launch().wait(), Status::done);
}

TEST_P(CarryingOnWorkers, SerialLoopsThatShareOnlyAFollowerRunTogether) {
  Counter met;
  const auto meet = [&](Chunk chunk) {
    if (chunk.begin != 0) return;
    met.add();
    met.await(2);
  };
  graph.add_for({.max_slots = 1}, writes_each(x), many, meet);
  graph.add_for({.max_slots = 1}, writes_each(y), many, meet);
  graph.add_for(reads_each(x, y), many, no_items);
  EXPECT_EQ(graph.launch().wait(), Status::done);
}

#if defined(__cpp_exceptions)
TEST_P(Carrying, AFailureStopsOnlyTheLoopsThatFollowAndOnlyInThatRun) {
  constexpr std::size_t bad_item = many / 2;
  bool fails = true;
  std::atomic<bool> reached_bad_item = false;
  auto unrelated = std::make_unique<Tally>(many);
  graph.add_for(writes_each(x), many, no_items);
  graph.add_for(uses(reads_each(x), writes_each(y)), many, [&](Chunk chunk) {
    if (fails && chunk.begin <= bad_item && bad_item < chunk.end) throw std::range_error{"boom"};
  });
  graph.add_for(reads_each(y), many, [&](Chunk chunk) {
    if (chunk.begin <= bad_item && bad_item < chunk.end) reached_bad_item = true;
  });
  graph.add_for(uses(reads_each(x), writes_each(z)), many,
                [&](Chunk chunk) { unrelated->visit(chunk); });
  graph.add(writes(y), journal.step(1));
  graph.add(reads(z), [&] { journal.add(fails ? 0 : 1); });

  EXPECT_TRUE(throws<std::range_error>("boom", [&] { graph.launch().get(); }));
  EXPECT_FALSE(reached_bad_item);
  EXPECT_TRUE(unrelated->each_once());
  EXPECT_EQ(journal.steps(), in_order(1));
  fails = false;
  EXPECT_EQ(graph.launch().wait(), Status::done);
  EXPECT_TRUE(reached_bad_item);
}

TEST_P(Carrying, ALoopBehindAFailureIsSkippedWithItsFollowersButNotItsSources) {
  Tally source{many};
  graph.add_for(writes_each(x), many, [&](Chunk chunk) { source.visit(chunk); });
  graph.add(writes(y), [] { throw std::range_error{"boom"}; });
  graph.add_for(
      uses(reads(y), writes_each(x)), [] { return must_not_run(), many; },
      [](Chunk) { must_not_run(); });
  graph.add_for(writes_each(x), many, [](Chunk) { must_not_run(); });
  EXPECT_EQ(graph.launch().wait(), Status::failed);
  EXPECT_TRUE(source.each_once());
}

TEST_P(Carrying, ACountOrAChildThatThrowsFailsItsLoop) {
  const auto boom = []() -> std::size_t { throw std::range_error{"boom"}; };
  const auto skipped = [](Chunk) { must_not_run(); };
  graph.add_for(writes_each(x), boom, skipped);
  graph.add_for(writes_each(x), 1, skipped);
  graph.add_for(writes_each(y), 1,
                [&](Chunk) { this_task::complete_after(scheduler.launch([&] { boom(); })); });
  graph.add_for(writes_each(y), 1, skipped);
  EXPECT_TRUE(throws<std::range_error>("boom", [&] { graph.launch().get(); }));
}
#endif

}  // namespace
}  // namespace takt::test
