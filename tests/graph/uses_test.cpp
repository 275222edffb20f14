// The order that follows from what nodes read and write.

#include <algorithm>
#include <array>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string_view>

#include "graph/systems.hpp"
#include "support/misuse.hpp"

namespace takt::test {
namespace {

template <class T>
concept CanBeUsed = requires { reads(std::declval<T>()); };

static_assert(CanBeUsed<int&> && CanBeUsed<const Column&> && CanBeUsed<std::string&> &&
              CanBeUsed<std::array<int*, 2>&> && CanBeUsed<std::optional<int>&> &&
              CanBeUsed<volatile int&>);
static_assert(!CanBeUsed<int> && !CanBeUsed<const Column> && !CanBeUsed<void (&)()>);
static_assert(!CanBeUsed<int*&> && !CanBeUsed<void* const&> && !CanBeUsed<Column::iterator&> &&
              !CanBeUsed<std::unique_ptr<int>&> && !CanBeUsed<std::shared_ptr<int>&> &&
              !CanBeUsed<std::reference_wrapper<int>&>);
static_assert(!CanBeUsed<std::span<int>&> && !CanBeUsed<const std::string_view&>);

TAKT_SUITE(DerivedEdges, SystemsTest, 0, 0);
TAKT_SUITE(Systems, SystemsTest, 0);
TAKT_SUITE(SystemsOnWorkers, SystemsTest, 2);

TEST_P(DerivedEdges, ReadersFollowTheWriterAndTheNextWriterFollowsThem) {
  graph.add(writes(x), nothing);
  graph.add(reads(x), nothing);
  graph.add_on(render, reads(x), nothing);
  graph.add(writes(x), nothing);
  graph.add(writes(x), nothing);
  graph.add(writes(y), nothing);
  graph.add(nothing);
  EXPECT_EQ(edges(), "0>1 0>2 2>3 1>3 3>4");
}

TEST_P(DerivedEdges, AStructConflictsWithItsMembersButTheyDoNotWithEachOther) {
  struct {
    int first = 0;
    int second = 0;
  } both;
  graph.add(writes(both), nothing);
  graph.add(writes(both.first), nothing);
  graph.add(writes(both.second), nothing);
  graph.add(reads(both), nothing);
  EXPECT_EQ(edges(), "0>1 0>2 2>3 1>3");
}

TEST_P(DerivedEdges, BytesThatAreGivenAtRunTimeConflictIfTheyOverlap) {
  std::array<char, 8> bytes{};
  graph.add(Uses{}.add(UseKind::writes, bytes.data(), 4), nothing);
  graph.add(Uses{}.add(UseKind::writes, &bytes[4], 4), nothing);
  graph.add(Uses{}.add(UseKind::reads, &bytes[3], 2), nothing);
  graph.add(Uses{}.add(UseKind::writes, &bytes[3], 0), nothing);
  graph.add(Uses{}.add(writes(bytes[0])), nothing);
  EXPECT_EQ(edges(), "1>2 0>2 0>4");
}

TEST_P(DerivedEdges, NoneIsImpliedByTheOthersOrRepeatsAConnection) {
  const Graph::Node first = graph.add(writes(x, y), nothing);
  graph.connect(first, graph.add(uses(reads(x), writes(z)), nothing));
  graph.add(reads(y, z), nothing);
  EXPECT_EQ(edges(), "0>1 1>2");
}

TEST_P(DerivedEdges, LoopsAreCarriedOnlyIfAllTheirConflictsAreItemByItem) {
  graph.add_for(writes_each(x, y), many, no_items);
  graph.add_for(uses(reads_each(x), writes_each(y)), many, no_items);
  graph.add_for(uses(reads(y), writes_each(x)), many, no_items);
  graph.add(writes_each(x), nothing);
  EXPECT_EQ(edges(), "0=1 1>2 2>3");
}

TEST_P(DerivedEdges, ALoopThatAlsoUsesTheWholeObjectIsNotCarried) {
  graph.add_for(uses(writes(x), writes_each(x)), many, no_items);
  graph.add_for(writes_each(x), many, no_items);
  graph.add_for(uses(writes(y), reads_each(y)), many, no_items);
  graph.add_for(writes_each(y), many, no_items);
  graph.add_for(uses(reads(z), writes_each(z)), many, no_items);
  graph.add_for(writes_each(z), many, no_items);
  EXPECT_EQ(edges(), "0>1 2>3 4>5");
}

TEST_P(DerivedEdges, ABarrierIsKeptBesideAPathThatIsCarried) {
  graph.add_for(uses(writes_each(x), writes_each(y)), many, no_items);
  graph.add_for(writes_each(x), many, no_items);
  graph.add_for(uses(writes_each(x), reads(y)), many, no_items);
  EXPECT_EQ(edges(), "0=1 1=2 0>2");
}

TEST_P(DerivedEdges, UnequalCountsPrioritiesOrObjectsAndAConnectionEachMakeABarrier) {
  std::array<std::array<int, 2>, 2> matrix{};
  graph.add_for(writes_each(x), 2, no_items);
  graph.add_for(writes_each(x), 3, no_items);
  graph.add_for({.priority = Priority::high}, writes_each(x), 3, no_items);
  graph.add_for(writes_each(matrix), 2, no_items);
  const Graph::Node row = graph.add_for(writes_each(matrix[0]), 2, no_items);
  graph.connect(row, graph.add_for(writes_each(matrix[0]), 2, no_items));
  EXPECT_EQ(edges(), "4>5 0>1 1>2 3>4");
}

TEST_P(DerivedEdges, AConnectionAgainstTheDeclaredOrderIsACycle) {
  const Graph::Node first = graph.add_for({.name = "a"}, writes_each(x), many, no_items);
  graph.connect(graph.add_for({.name = "b"}, writes_each(x), many, no_items), first);
  TAKT_EXPECT_MISUSE(graph.launch(), "cycle: a -> b -> a");
}

TEST_P(DerivedEdges, AHundredThousandNodesGetOneEdgeEach) {
  const int count = runs_at_full_speed() ? 100'000 : 2000;
  int settings = 0;
  int step = 0;
  graph.add(writes(settings), nothing);
  for (int i = 1; i < count; ++i)
    graph.add(uses(reads(settings), writes(step)), [&step, i] { step += step + 1 == i ? 1 : 0; });
  EXPECT_EQ(graph.launch().wait(), Status::done);
  EXPECT_EQ(step, count - 1);
  EXPECT_EQ(std::ranges::count(graph.to_dot(), '>'), count - 1);
}

TEST_P(Systems, ANodeThatIsAddedBetweenRunsFollowsTheOthers) {
  graph.add(writes(x), [this, step = 0]() mutable { journal.add(step++); });
  graph.launch().wait();
  graph.add_on(game, reads(x), journal.step(2));
  graph.launch().wait();
  EXPECT_EQ(journal.steps(), in_order(3));
}

TEST_P(SystemsOnWorkers, ReadersRunTogether) {
  Counter met;
  graph.add(writes(x), nothing);
  for (int i = 0; i < 2; ++i) {
    graph.add(reads(x), [&] {
      met.add();
      met.await(2);
    });
  }
  EXPECT_EQ(watch(graph.launch()), Status::done);
}

}  // namespace
}  // namespace takt::test
