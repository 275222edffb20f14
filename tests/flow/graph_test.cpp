#include <random>
#include <stdexcept>
#include <string>

#include "contract/contract.hpp"
#include "support/misuse.hpp"

namespace takt::test {
namespace {

class GraphTest : public GameTest {
 protected:
  /// Connects each of `nodes` to the next.
  void chain(const std::vector<Graph::Node>& nodes) {
    for (std::size_t i = 1; i < nodes.size(); ++i) graph.connect(nodes[i - 1], nodes[i]);
  }
  Graph::Node named(const char* name) { return graph.add({.name = name}, nothing); }

  Journal journal;
  Graph graph{scheduler};
};
TAKT_SUITE(Graphs, GraphTest, 0);
TAKT_SUITE(GraphsOnWorkers, GraphTest, 2);
TAKT_SUITE(GraphText, GraphTest, 0, 0);
TAKT_SUITE(HugeGraphs, GraphTest, 2, 2);

TEST_P(Graphs, AnEmptyOneIsDone) { EXPECT_EQ(graph.launch().wait(), Status::done); }

TEST_P(Graphs, EachNodeRunsOnceInEachRunAfterItsPredecessors) {
  constexpr std::size_t count = 200;
  std::mt19937 random{1};  // NOLINT(*-msc*): the same graph every time
  std::vector<int> runs(count);
  std::vector<Graph::Node> nodes;
  for (std::size_t i = 0; i < count; ++i) {
    std::vector<std::size_t> before(i == 0 ? 0 : random() % 4);
    for (std::size_t& index : before) index = random() % i;
    nodes.push_back(graph.add(every_priority.at(i % 3), [&runs, before, i] {
      for (const std::size_t index : before) EXPECT_EQ(runs[index], runs[i] + 1);
      ++runs[i];
    }));
    for (const std::size_t index : before) graph.connect(nodes[index], nodes[i]);
  }
  for (int run = 1; run <= 20; ++run) {
    EXPECT_EQ(graph.launch().wait(), Status::done);
    EXPECT_EQ(runs, std::vector(count, run));
  }
}

TEST_P(Graphs, NodesRunOnTheirNamedThreads) {
  render.start();
  const auto on = [&](NamedThread& thread, int step) {
    return graph.add_on(thread, [this, &thread, step] {
      EXPECT_TRUE(thread.is_current());
      journal.add(step);
    });
  };
  chain({on(game, 0), on(render, 1), graph.add(journal.step(2)), on(game, 3)});
  graph.launch().wait();
  EXPECT_EQ(journal.steps(), in_order(4));
}

TEST_P(Graphs, ANodeOnAThreadThatHasGoneCancelsTheRun) {
  {
    NamedThread audio{scheduler, "Audio"};
    chain({graph.add_on(audio, must_not_run), graph.add(must_not_run)});
  }
  EXPECT_EQ(graph.launch().wait(), Status::cancelled);
}

TEST_P(Graphs, ALoopNodeAsksForItsCountInEachRun) {
  std::size_t wanted = 0;
  std::unique_ptr<Tally> tally;
  chain({graph.add([&] { tally = std::make_unique<Tally>(wanted); }),
         graph.add_for([&] { return wanted; }, [&](Chunk chunk) { tally->visit(chunk); }),
         graph.add([&] { EXPECT_TRUE(tally->each_once()); })});
  for (const std::size_t count : {1000U, 0U, 1U, 77U}) {
    wanted = count;
    EXPECT_EQ(graph.launch().wait(), Status::done);
  }
}

TEST_P(Graphs, SuccessorsWaitForANodesChildren) {
  chain({graph.add([&] {
           this_task::complete_after(
               scheduler.launch(after(delay(scheduler, 1ms)), journal.step(0)));
         }),
         graph.add(journal.step(1))});
  graph.launch().wait();
  EXPECT_EQ(journal.steps(), in_order(2));
}

TEST_P(Graphs, CanGrowBetweenRuns) {
  const Graph::Node first = graph.add([this, step = 0]() mutable { journal.add(step++); });
  graph.launch().wait();
  chain({first, graph.add(journal.step(2))});
  graph.launch().wait();
  EXPECT_EQ(journal.steps(), in_order(3));
}

TEST_P(Graphs, CancellingSkipsWhatHasNotStartedAndSparesTheNextRun) {
  Task<> run;
  const Event go{scheduler};
  chain({graph.add([&] {
           run.cancel();
           journal.add(this_task::cancelled() ? 0 : 1);
         }),
         graph.add(journal.step(2)), graph.add_on(game, journal.step(3))});
  run = graph.launch(after(go));
  go.trigger();
  EXPECT_EQ(run.wait(), Status::cancelled);
  EXPECT_EQ(graph.launch().wait(), Status::done);
  EXPECT_EQ(journal.steps(), in_order(4));
}

TEST_P(Graphs, TheDestructorWaitsAndThenDestroysTheCallables) {
  Lifetime lifetime;
  {
    Graph own{scheduler};
    own.add([this, token = lifetime.token()] { journal.add(token.intact() ? 0 : -1); });
    own.launch(after(delay(scheduler, 1ms)));
  }
  EXPECT_EQ(journal.steps(), in_order(1));
  EXPECT_EQ(lifetime.alive(), 0);
}

TEST_P(GraphsOnWorkers, IndependentNodesRunTogether) {
  Counter met;
  const Graph::Node root = graph.add(nothing);
  for (int i = 0; i < 2; ++i) {
    chain({root, graph.add([&] {
             met.add();
             met.await(2);
           })});
  }
  EXPECT_EQ(watch(graph.launch()), Status::done);
}

TEST_P(HugeGraphs, AMillionNodesRunAsAChainAndAsAFan) {
  constexpr int half = 500'000;
  std::atomic<int> ran = 0;
  const auto add = [&] { return graph.add([&ran] { ++ran; }); };
  Graph::Node last = add();
  for (int i = 1; i < half; ++i) {
    const Graph::Node next = add();
    graph.connect(std::exchange(last, next), next);
  }
  const Graph::Node sink = graph.add([&] { EXPECT_EQ(ran, 2 * half); });
  for (int i = 0; i < half; ++i) {
    const Graph::Node blade = add();
    graph.connect(last, blade);
    graph.connect(blade, sink);
  }
  EXPECT_EQ(graph.launch().wait(), Status::done);
}

#if defined(__cpp_exceptions)
TEST_P(Graphs, AFailureSkipsOnlyWhatFollowsItAndOnlyInThatRun) {
  bool fails = true;
  std::atomic<int> unrelated = 0;
  chain({graph.add([&] {
           if (fails) throw std::range_error{"boom"};
         }),
         graph.add(journal.step(0)), graph.add_on(game, journal.step(1))});
  chain({graph.add(let_others_run), graph.add([&] { ++unrelated; })});
  EXPECT_TRUE(throws<std::range_error>("boom", [&] { graph.launch().get(); }));
  fails = false;
  EXPECT_EQ(graph.launch().wait(), Status::done);
  EXPECT_EQ(journal.steps(), in_order(2));
  EXPECT_EQ(unrelated, 2);
}
#endif

TEST_P(GraphText, ACycleIsRefusedWithItsNodesInOrder) {
  const Graph::Node ai = named("ai");
  chain({named("input"), ai, named("physics"), graph.add(must_not_run), ai, named("draw")});
  TAKT_EXPECT_MISUSE(graph.launch(), "cycle: ai -> physics -> node 3 -> ai");
}

TEST_P(GraphText, ANodeThatFollowsItselfIsACycle) {
  const Graph::Node node = named("self");
  graph.connect(node, node);
  TAKT_EXPECT_MISUSE(graph.launch(), "cycle: self -> self");
}

TEST_P(GraphText, ALongCycleIsCutShort) {
  std::vector<Graph::Node> ring(1000);
  for (Graph::Node& node : ring) node = named("link");
  ring.push_back(ring.front());
  chain(ring);
  TAKT_EXPECT_MISUSE(graph.launch(), "more");
}

TEST_P(GraphText, ARunningGraphCannotBeLaunchedOrChanged) {
  const Graph::Node node = graph.add(journal.step(0));
  const Event go{scheduler};
  const Task<> run = graph.launch(after(go));
  TAKT_EXPECT_MISUSE(graph.launch(), "still running");
  TAKT_EXPECT_MISUSE(graph.add(must_not_run), "still running");
  TAKT_EXPECT_MISUSE(graph.connect(node, node), "still running");
  go.trigger();
  EXPECT_EQ(run.wait(), Status::done);
  EXPECT_EQ(journal.steps(), in_order(1));
}

TEST_P(GraphText, StrangeNodesAndThreadsAreRefused) {
  Scheduler elsewhere{{.workers = 0}};
  NamedThread stranger{elsewhere, "Stranger"};
  Graph other{scheduler};
  TAKT_EXPECT_MISUSE(graph.connect(named("a"), other.add(nothing)), "another graph");
  TAKT_EXPECT_MISUSE(graph.connect({}, named("b")), "empty");
  TAKT_EXPECT_MISUSE(graph.add_on(stranger, nothing), "another scheduler");
}

TEST_P(GraphText, DotShowsEveryNodeAndEdgeAndKeepsNamesAsText) {
  chain({named("\"]; x -> y \\N &lt;\r\n\\"), graph.add_on(render, {.name = "draw"}, nothing),
         graph.add_for(1, [](Chunk) {})});
  const std::string expected = R"(digraph takt {
  n0 [label="\"]; x -> y \\N &amp;lt;&#13;\n\\", shape=box];
  n1 [label="draw\non Render", shape=box];
  n2 [label="node 2", shape=box3d];
  n0 -> n1;
  n1 -> n2;
}
)";
  EXPECT_EQ(graph.to_dot(), expected);
}

}  // namespace
}  // namespace takt::test
