// A graph's passes, its queue of ranked nodes, and the backup of a tiny run.

#include <array>

#include "graph/run.hpp"
#include "scheduler.hpp"

namespace takt::model::systems {
namespace {

using Column = std::array<int, 3>;

// A body that expects `source` to be a frame ahead of `target`, and brings that up to it.
auto following(const Column& source, Column& target) {
  return [&source, &target](Chunk chunk) {
    dawdle();
    for (std::size_t at = chunk.begin; at != chunk.end; ++at) expect(++target[at] == source[at]);
  };
}

auto counting(Column& target) {
  return [&target](Chunk chunk) {
    for (std::size_t at = chunk.begin; at != chunk.end; ++at) ++target[at];
  };
}

MODEL(systems, each_item_goes_through_each_loop_once_and_in_order, 150) {
  Scheduler scheduler{with_workers(1 + choose(2))};
  Column a{};
  Column b{};
  Column c{};
  int frame = 0;
  Graph graph{scheduler};
  graph.add_for(writes_each(a), a.size(), counting(a));
  graph.add_for(uses(reads_each(a), writes_each(b)), b.size(), following(a, b));
  graph.add(writes(frame), [&] { dawdle(), ++frame; });
  graph.add_for(uses(reads(frame), reads_each(b), writes_each(c)), c.size(), following(b, c));
  graph.add(reads(c, frame), [&] { expect(c == Column{frame, frame, frame}); });
  repeat([&] { expect(graph.launch().wait() == Status::done); });
  expect(frame == rounds);
}

MODEL(systems, a_loop_that_is_put_back_still_runs, 150) {
  Scheduler scheduler{with_workers(1 + choose(2))};
  Column a{};
  Column b{};
  Column c{};
  Graph graph{scheduler};
  graph.add_for(writes_each(a), a.size(), counting(a));
  graph.add_for(writes_each(b), [] { return dawdle(), 2; }, counting(b));
  graph.add_for(uses(reads_each(a, b), writes_each(c)), [] { return 2; }, following(b, c));
  repeat([&] { expect(graph.launch().wait() == Status::done); });
  expect(a[2] == rounds && c == Column{rounds, rounds, 0});
}

MODEL(systems, a_pass_ends_after_its_children, 100) {
  Scheduler scheduler{with_workers(1 + choose(2))};
  Column a{};
  Graph graph{scheduler};
  graph.add_for(writes_each(a), 2, [&](Chunk chunk) {
    this_task::complete_after(scheduler.launch([&a, chunk] { counting(a)(chunk); }));
  });
  graph.add(writes(a), [&] { expect(++a[2] == a[0] && a[0] == a[1]); });
  repeat([&] { expect(graph.launch().wait() == Status::done); });
}

// The checker's clock is too coarse for a graph to be measured as tiny.
Task<> launch_as_tiny(detail::GraphState& graph) {
  return detail::GraphRun::launch(graph, {}, {}, detail::RunPlan{.is_tiny = true});
}

template <class F>
void add_node(detail::GraphState& graph, F fn) {
  const detail::GraphBody body = detail::graph_body(std::move(fn));
  graph.change().add({.call = body.call}, body.body, {});
}

MODEL(systems, a_tiny_run_is_shared_when_a_node_blocks, 150) {
  Scheduler scheduler{without_standby(1)};
  repeat([&] {
    Latch second_ran;
    int runs = 0;
    const bool blocks = maybe();
    detail::GraphState graph{detail::Access::impl(scheduler)};
    add_node(graph, [&] { blocks ? second_ran.wait() : dawdle(); });
    add_node(graph, [&] { ++runs, second_ran.count_down(); });
    const Task<> run = launch_as_tiny(graph);
    dawdle();
    expect(run.wait() == Status::done && runs == 1);
  });
}

}  // namespace
}  // namespace takt::model::systems
