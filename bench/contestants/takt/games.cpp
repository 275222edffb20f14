// takt on frames as a game writes them, with default settings and no `Frame`.

#include <functional>
#include <memory>
#include <vector>

#include "contestants/takt/stage.hpp"

namespace bench {
namespace {

HandOff hand_off(takt::Scheduler& scheduler) {
  return [&scheduler](const Pass& body, const Pass& meanwhile) {
    const takt::Task<> task = scheduler.launch([&body] { body(); });
    meanwhile();
    task.wait();
  };
}

void run_as_group(takt::Scheduler& scheduler, const Loop& loop) {
  takt::TaskGroup group{scheduler};
  for (std::size_t i = 0; i < loop.size; ++i) group.post([&loop, i] { loop.run(i, i + 1); });
  group.wait();
}

void recurse(takt::Scheduler& scheduler, const Loop& loop, std::size_t begin, std::size_t end) {
  if (end - begin == 1) {
    loop.run(begin, end);
    return;
  }
  const std::size_t middle = begin + ((end - begin) / 2);
  const takt::Task<> later = scheduler.launch([&] { recurse(scheduler, loop, middle, end); });
  recurse(scheduler, loop, begin, middle);
  later.wait();
}

void run_as_tree(takt::Scheduler& scheduler, const Loop& loop) {
  recurse(scheduler, loop, 0, loop.size);
}

void run_as_loop(takt::Scheduler& scheduler, const Loop& loop) {
  takt::parallel_for_chunks(scheduler, loop.size,
                            [&](takt::Chunk chunk) { loop.run(chunk.begin, chunk.end); });
}

void run_with_grain(takt::Scheduler& scheduler, const Loop& loop) {
  takt::parallel_for_chunks(scheduler, {.grain = loop.grain}, loop.size,
                            [&](takt::Chunk chunk) { loop.run(chunk.begin, chunk.end); });
}

using Spread = void (*)(takt::Scheduler&, const Loop&);

Looper looper_of(takt::Scheduler& scheduler, Spread spread) {
  return looping_by(std::bind_front(spread, std::ref(scheduler)));
}

auto in_task_by(Spread spread) {
  return on_stage([spread](const Run& run, takt::Scheduler& scheduler) {
    return in_task(run, hand_off(scheduler), looper_of(scheduler, spread));
  });
}

auto clustered_by(Spread spread) {
  return on_stage([spread](const Run& run, takt::Scheduler& scheduler) {
    return clustered(run, looper_of(scheduler, spread));
  });
}

Pass launch_each_frame(takt::Scheduler& scheduler, takt::NamedThread& render,
                       std::span<const System> systems) {
  return [&scheduler, &render, systems] {
    std::vector<takt::Task<>> tasks;
    std::vector<takt::Task<>> earlier;
    for (const System& system : systems) {
      earlier.clear();
      for (const std::size_t index : system.after) earlier.push_back(tasks[index]);
      const auto launch_on = [&](takt::Executor& executor) {
        return executor.launch({.name = system.name}, takt::after(earlier),
                               [&system] { system.run(); });
      };
      tasks.push_back(system.place == Place::render ? launch_on(render) : launch_on(scheduler));
    }
    takt::when_all(scheduler, tasks).wait();
  };
}

Pass build_once(takt::Scheduler& scheduler, takt::NamedThread& render,
                std::span<const System> systems) {
  auto graph = std::make_shared<takt::Graph>(scheduler);
  std::vector<takt::Graph::Node> nodes;
  for (const System& system : systems) {
    const auto body = [&system] { system.run(); };
    nodes.push_back(system.place == Place::render
                        ? graph->add_on(render, {.name = system.name}, body)
                        : graph->add({.name = system.name}, body));
    for (const std::size_t index : system.after) graph->connect(nodes[index], nodes.back());
  }
  return [graph] { graph->launch().wait(); };
}

auto engine_by(auto prepare) {
  return on_stage([prepare](const Run& run, takt::Scheduler& scheduler) {
    takt::NamedThread render{scheduler, "Render"};
    render.start();
    return engine(run, std::bind_front(prepare, std::ref(scheduler), std::ref(render)),
                  looper_of(scheduler, run_as_loop));
  });
}

auto graphs_of(Measures (*workload)(const Run&, const PrepareFrame&)) {
  return on_stage([workload](const Run& run, takt::Scheduler& scheduler) {
    takt::NamedThread render{scheduler, "Render"};
    return workload(run, std::bind_front(build_once, std::ref(scheduler), std::ref(render)));
  });
}

// It is given no grain, and nothing about the order but what each loop uses.
Pass declare(takt::Scheduler& scheduler, std::span<const ColumnLoop> loops) {
  auto graph = std::make_shared<takt::Graph>(scheduler);
  for (const ColumnLoop& each : loops) {
    const takt::Uses source =
        each.reads_neighbours ? takt::reads(*each.source) : takt::reads_each(*each.source);
    graph->add_for(takt::uses(source, takt::writes_each(*each.target)), each.loop.size,
                   [&each](takt::Chunk chunk) { each.loop.run(chunk.begin, chunk.end); });
  }
  return [graph] { graph->launch().wait(); };
}

}  // namespace

void add_game_entries(Entries& entries) {
  entries.insert(entries.end(), {
                                    {"engine/tasks", engine_by(launch_each_frame)},
                                    {"engine/graph", engine_by(build_once)},
                                    {"systems", on_stage(light_systems, declare)},
                                    {"heavy-systems", on_stage(heavy_systems, declare)},
                                    {"neighbour-systems", on_stage(neighbour_systems, declare)},
                                    {"frame-graph", graphs_of(frame_graphs)},
                                    {"tiny-graph", graphs_of(tiny_graph)},
                                    {"loop-in-task", in_task_by(run_as_loop)},
                                    {"group-in-task", in_task_by(run_as_group)},
                                    {"tree-in-task", in_task_by(run_as_tree)},
                                    {"clustered/no-grain", clustered_by(run_as_loop)},
                                    {"clustered/grain", clustered_by(run_with_grain)},
                                });
}

}  // namespace bench
