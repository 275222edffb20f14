// Systems under a recorder, and under a seed.

#include <set>

#include "graph/systems.hpp"
#include "inspect/inspect.hpp"

namespace takt::test {
namespace {

TAKT_SUITE(RecordedSystems, SystemsTest, 0, 8);
TAKT_SUITE(RecordedSystemsAlone, SystemsTest, 0, 0);

TEST_P(RecordedSystems, EachCarriedLoopIsOneStepOfTheCriticalPath) {
  const Recorder recorder{scheduler};
  graph.add({.name = "sort"}, writes(x), nothing);
  graph.add_for({.name = "steer"}, uses(reads(x), writes_each(y)), 100, no_items);
  graph.add_for({.name = "move"}, writes_each(y), 100, no_items);
  graph.add_for({.name = "unequal"}, writes_each(y), [] { return 99; }, no_items);
  graph.add_for({.name = "empty"}, writes(y), 0, no_items);
  graph.add_on(render, {.name = "draw"}, reads(y), nothing);
  std::vector<Task<>> runs;
  for (int run = 0; run < 3; ++run) runs.emplace_back(graph.launch()).wait();
  for (const Task<>& run : runs) {
    EXPECT_THAT(names_of(recorder.critical_path(run)),
                ElementsAre("sort", "steer", "move", "unequal", "empty", "draw"));
  }
}

TEST_P(RecordedSystemsAlone, EachCarriedLoopHasItsOwnSpansAndAllItsTime) {
  const Recorder recorder{scheduler};
  const auto taking = [](std::chrono::microseconds each) {
    return [each](Chunk chunk) { take(each * (chunk.end - chunk.begin)); };
  };
  graph.add_for({.name = "steer"}, writes_each(x), 20, taking(100us));
  graph.add_for({.name = "move"}, writes_each(x), 20, taking(50us));
  const Task<> run = graph.launch();
  run.wait();
  const std::vector<PathStep> path = chain_of(recorder.critical_path(run));
  ASSERT_THAT(names_of(path), ElementsAre("steer", "move"));
  EXPECT_GT(path[0].running, 1500us);
  EXPECT_GT(path[1].running, 750us);
  EXPECT_THAT(recorder.to_trace(),
              AllOf(HasSubstr(R"("task","name":"steer")"), HasSubstr(R"("task","name":"move")")));
}

// Three loops of two items, of which the last conflicts with the others item by item, and a node.
std::string turns_under(std::uint64_t seed, int workers) {
  Scheduler scheduler{{.workers = workers, .shuffle_seed = seed, .shuffle_patience = 1min}};
  Column first;
  Column second;
  Calls calls;
  Graph graph{scheduler};
  graph.add_for(writes_each(first), 2, calls.of('a'));
  graph.add_for(writes_each(second), 2, calls.of('b'));
  graph.add_for(reads_each(first, second), 2, calls.of('c'));
  graph.add(reads(first), [&] { calls.of('s')({}); });
  for (int run = 0; run < 5; ++run) {
    calls.clear();
    graph.launch().wait();
  }
  return calls.turns();
}

TEST(SeededSystems, SeedsFindEveryOrderOfTheNodesEvenWithoutWorkers) {
  std::set<std::string> orders;
  for (std::uint64_t seed = 1; seed <= 300; ++seed) orders.insert(turns_under(seed, 0));
  EXPECT_THAT(orders, testing::IsSupersetOf({"abcs", "absc", "asbc", "bacs", "basc", "abcabcs"}));
  for (const std::string& order : orders) EXPECT_LT(order.rfind('a'), order.find('s')) << order;
}

TEST(SeededSystems, ASeedRepeatsItsOrder) {
  for (std::uint64_t seed = 1; seed <= 5; ++seed)
    EXPECT_EQ(turns_under(seed, 2), turns_under(seed, 2));
}

}  // namespace
}  // namespace takt::test
