// takt on the workloads that measure throughput.

#include <atomic>
#include <memory>
#include <vector>

#include "contestants/takt/stage.hpp"

namespace bench {
namespace {

std::uint64_t fibonacci(takt::Scheduler& scheduler, int n) {
  if (n < 2) return static_cast<std::uint64_t>(n);
  std::uint64_t a = 0;
  std::uint64_t b = 0;
  takt::join(
      scheduler, [&] { a = fibonacci(scheduler, n - 1); },
      [&] { b = fibonacci(scheduler, n - 2); });
  return a + b;
}

std::uint64_t walk_by_group(takt::Scheduler& scheduler, Tree tree, const Tree::Node& node) {
  Tree::Family family = tree.expand(node);
  if (family.count == 0) return family.total();
  const auto visit = [&](std::size_t i) {
    family.values[i] = walk_by_group(scheduler, tree, family.children[i]);
  };
  takt::TaskGroup group{scheduler};
  for (std::size_t i = 1; i < family.count; ++i) group.post([&visit, i] { visit(i); });
  visit(0);
  group.wait();
  return family.total();
}

std::uint64_t walk_by_join(takt::Scheduler& scheduler, Tree tree, const Tree::Node& node) {
  Tree::Family family = tree.expand(node);
  by_halves(
      0, family.count, [&](auto&& left, auto&& right) { takt::join(scheduler, left, right); },
      [&](std::size_t i) { family.values[i] = walk_by_join(scheduler, tree, family.children[i]); });
  return family.total();
}

void run_batch(takt::Scheduler& scheduler, const Batch& batch) {
  takt::TaskGroup group{scheduler};
  for (std::size_t task = 0; task < batch.size; ++task) {
    group.post([&batch, task] { batch.run(task); });
  }
  group.wait();
}

void hold(takt::Scheduler& scheduler, takt::Executor& executor, const Batch& batch,
          const Pass& while_pending, const auto& body) {
  const takt::Event first{scheduler};
  const takt::Event second{scheduler};
  for (std::size_t task = 0; task < batch.size; ++task) {
    executor.post(takt::after(first, second), [&body, task] { body(task); });
  }
  while_pending();
  first.trigger();
  second.trigger();
}

void hold_in_pool(takt::Scheduler& scheduler, const Batch& batch, const Pass& while_pending) {
  const takt::Event done{scheduler};
  std::atomic<std::size_t> left{batch.size};
  const auto body = [&](std::size_t task) {
    batch.run(task);
    // Through a copy, as `done` is gone once the wait returns.
    if (--left == 0) takt::Event{done}.trigger();
  };
  hold(scheduler, scheduler, batch, while_pending, body);
  done.wait();
}

void hold_in_group(takt::Scheduler& scheduler, const Batch& batch, const Pass& while_pending) {
  const auto body = [&](std::size_t task) { batch.run(task); };
  takt::TaskGroup group{scheduler};
  hold(scheduler, group, batch, while_pending, body);
  group.wait();
}

void run_chain(takt::Scheduler& scheduler, Chain& links) {
  takt::Task<> last;
  for (std::size_t link = 0; link < links.size; ++link) {
    last = scheduler.launch(takt::after(last), [&links, link] { links.run(link); });
  }
  last.wait();
}

Pass build_while_running(takt::Scheduler& scheduler, Grid& grid) {
  return [&] {
    // The first stays empty, and so counts as done: it is what the first column has to its left.
    std::vector<takt::Task<>> latest(grid.side() + 1);
    for (std::size_t row = 0; row < grid.size(); row += grid.side()) {
      for (std::size_t column = 0; column < grid.side(); ++column) {
        latest[column + 1] = scheduler.launch(takt::after(latest[column], latest[column + 1]),
                                              [&grid, cell = row + column] { grid.run(cell); });
      }
    }
    latest.back().wait();
  };
}

Pass build_graph(takt::Scheduler& scheduler, Grid& grid) {
  auto graph = std::make_shared<takt::Graph>(scheduler);
  std::vector<takt::Graph::Node> nodes;
  for (std::size_t cell = 0; cell < grid.size(); ++cell) {
    nodes.push_back(graph->add({}, [&grid, cell] { grid.run(cell); }));
    if (cell >= grid.side()) graph->connect(nodes[cell - grid.side()], nodes[cell]);
    if (cell % grid.side() != 0) graph->connect(nodes[cell - 1], nodes[cell]);
  }
  return [graph] { graph->launch().wait(); };
}

Measures render_commands(const Run& run, takt::Scheduler& scheduler) {
  takt::NamedThread render{scheduler, "Render"};
  render.start();
  return commands(run, [&](Command command, std::uint32_t count) {
    for (; command.number < count; ++command.number) render.post(command);
  });
}

void running_sums(takt::Scheduler& scheduler, Numbers input, Numbers output) {
  takt::parallel_scan(
      scheduler, input.size(), std::uint32_t{0},
      [=](takt::Chunk chunk) { return add_up(input, chunk.begin, chunk.end, 0); }, std::plus<>{},
      [=](takt::Chunk chunk, std::uint32_t before) {
        write_sums(input, output, chunk.begin, chunk.end, before);
      });
}

void sort_numbers(takt::Scheduler& scheduler, Numbers numbers) {
  takt::parallel_sort(scheduler, numbers);
}

}  // namespace

void add_task_entries(Entries& entries) {
  entries.insert(entries.end(), {
                                    {"fork-join", on_stage(fork_join, fibonacci)},
                                    {"queens/group", on_stage(queens, walk_by_group)},
                                    {"queens/join", on_stage(queens, walk_by_join)},
                                    {"skynet/group", on_stage(skynet, walk_by_group)},
                                    {"skynet/join", on_stage(skynet, walk_by_join)},
                                    {"spawn", on_stage(spawn, run_batch)},
                                    {"sweep", on_stage(sweep, run_batch)},
                                    {"pending", on_stage(pending, hold_in_pool)},
                                    {"pending-in-group", on_stage(pending, hold_in_group)},
                                    {"chain", on_stage(chain, run_chain)},
                                    {"wavefront", on_stage(wavefront, build_while_running)},
                                    {"replay", on_stage(wavefront, build_graph)},
                                    {"commands", on_stage(render_commands)},
                                    {"scan", on_stage(scan, running_sums)},
                                    {"sort", on_stage(sort, sort_numbers)},
                                });
}

}  // namespace bench
