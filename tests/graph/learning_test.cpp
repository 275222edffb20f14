// What a graph learns from its earlier runs. A thread may lose its CPU at any time, which makes any
// node look costly, so these launch until the graph has got it right.

#include "graph/systems.hpp"

namespace takt::test {
namespace {

class LearningTest : public SystemsTest {
 protected:
  void SetUp() override {
    if (config().shuffle_seed) GTEST_SKIP() << "under a seed, a graph learns nothing";
  }

  /// A node that notes its turn, and takes as long as `cost` says.
  auto node(char name, const std::chrono::microseconds& cost) {
    return [this, name, &cost] {
      calls.of(name)({});
      take(cost);
    };
  }

  /// After this, a graph of empty nodes counts as tiny, if the build is quick enough.
  void warm_up() {
    for (int run = 0; run < 100; ++run) graph.launch().wait();
  }
};
TAKT_SUITE(LearningAlone, LearningTest, 0, 0);
TAKT_SUITE(Learning, LearningTest, 1, 2);

TEST_P(LearningAlone, TheLongestRemainingPathStartsFirstAndFollowsAJump) {
  const auto brief = 20us;
  const auto medium = 300us;
  auto last = 900us;
  graph.add(node('m', medium));
  graph.add(writes(x), node('a', brief));
  graph.add(writes(x), node('b', last));
  await([&] { return turns() == "abm"; });
  last = 20us;
  await([&] { return turns() == "mab"; });
}

TEST_P(LearningAlone, NodesThatWereTooBriefToTimeAreRankedOnceTheyTurnCostly) {
  auto cost = 0us;
  graph.add([&] { take(cost / 3), calls.of('a')({}); });
  graph.add([&] { take(cost), calls.of('b')({}); });
  graph.add([&] { take(cost / 9), calls.of('c')({}); });
  warm_up();
  cost = 900us;
  await([&] { return turns() == "bac"; });
}

TEST_P(LearningAlone, RankNeverOverridesPriority) {
  const auto brief = 20us;
  const auto costly = 300us;
  graph.add(writes(x), nothing);
  graph.add(normal, reads(x), node('n', costly));
  graph.add(high, reads(x), node('h', brief));
  for (int run = 0; run < 4; ++run) turns();
  await([&] { return turns() == "hn"; });
}

TEST_P(Learning, ALoopStartsItsCostlyItemFirstWhereverThatMoves) {
  std::size_t costly = 0;
  graph.add_for(1000, [&](Chunk chunk) {
    calls.of('a')(chunk);
    if (chunk.begin <= costly && costly < chunk.end) take(500us);
  });
  for (const std::size_t item : {977U, 431U}) {
    costly = item;
    await([&] {
      turns();
      const Chunk first = calls.all().front().chunk;
      return first.begin == costly && first.end == costly + 1;
    });
  }
}

TEST_P(Learning, ALoopIsNotCarriedIfThatWouldHoldUpALongSerialNode) {
  const auto costly = 2000us;
  graph.add_for(writes_each(x), 100, calls.of('a'));
  graph.add(reads(x), node('s', costly));
  graph.add_for(reads_each(x), 100, [&](Chunk chunk) {
    calls.of('b')(chunk);
    take(20us * (chunk.end - chunk.begin));
  });
  await([&] {
    const std::string order = turns();
    return order.rfind('a') < order.find('b') && order.find('s') < order.rfind('b');
  });
}

TEST_P(Learning, ATinyGraphRunsThoughNobodyWaitsForIt) {
  int runs = 0;
  graph.add([&] { ++runs; });
  warm_up();
  for (int run = 0; run < 10; ++run) ASSERT_EQ(watch(graph.launch()), Status::done);
  EXPECT_EQ(runs, 110);
}

TEST_P(Learning, ATinyGraphIsSharedInTheRunInWhichANodeBlocks) {
  Counter met;
  bool blocks = false;
  for (int i = 0; i < 2; ++i) {
    graph.add([&] {
      if (!blocks) return;
      met.add();
      met.await(2);
    });
  }
  warm_up();
  blocks = true;
  EXPECT_EQ(graph.launch().wait(), Status::done);
}

TEST_P(Learning, ATinyGraphMayBeCancelledOrDestroyedAtOnce) {
  for (int round = 0; round < 20; ++round) {
    std::atomic<int> runs = 0;
    {
      Graph own{scheduler};
      own.add([&] { ++runs; });
      for (int run = 0; run < 5; ++run) own.launch().wait();
      const Task<> last = own.launch();
      if (round % 2 == 0) last.cancel();
    }
    EXPECT_GE(runs, round % 2 == 0 ? 5 : 6);
  }
}

}  // namespace
}  // namespace takt::test
