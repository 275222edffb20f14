// Taskflow. Only its workers can help while they wait, so each workload runs as a task on one of
// them, and the calling thread sleeps.

#include <future>
#include <latch>
#include <memory>
#include <taskflow/taskflow.hpp>
#include <vector>
// After the core, which it needs.
#include <taskflow/algorithm/for_each.hpp>

#include "workloads/all.hpp"
#include "workloads/crowd.hpp"

namespace bench {
namespace {

template <class Body>
auto on_worker(Body body) {
  return [body](const Run& run) {
    tf::Executor executor{static_cast<std::size_t>(run.threads)};
    return executor.async([&] { return body(run, executor); }).get();
  };
}

// Gives `workload` a `part` whose first parameter is the executor.
template <class Workload, class Part>
auto on_worker(Workload workload, Part part) {
  return on_worker([=](const Run& run, tf::Executor& executor) {
    return workload(run, std::bind_front(part, std::ref(executor)));
  });
}

std::uint64_t fibonacci(tf::Executor& executor, int n) {
  if (n < 2) return static_cast<std::uint64_t>(n);
  std::uint64_t a = 0;
  tf::TaskGroup group = executor.task_group();
  // Two words of capture are the most that Taskflow's std::function holds without allocating.
  const auto branch = [&] { a = fibonacci(executor, n - 1); };
  group.silent_async([&branch] { branch(); });
  const std::uint64_t b = fibonacci(executor, n - 2);
  group.corun();
  return a + b;
}

std::uint64_t walk(tf::Executor& executor, Tree tree, const Tree::Node& node) {
  Tree::Family family = tree.expand(node);
  if (family.count == 0) return family.total();
  const auto visit = [&](std::size_t i) {
    family.values[i] = walk(executor, tree, family.children[i]);
  };
  tf::TaskGroup group = executor.task_group();
  for (std::size_t i = 1; i < family.count; ++i) group.silent_async([&visit, i] { visit(i); });
  visit(0);
  group.corun();
  return family.total();
}

void run_batch(tf::Executor& executor, const Batch& batch) {
  tf::TaskGroup group = executor.task_group();
  for (std::size_t task = 0; task < batch.size; ++task) {
    group.silent_async([&batch, task] { batch.run(task); });
  }
  group.corun();
}

void hold_batch(tf::Executor& executor, const Batch& batch, const Pass& while_pending) {
  std::latch gate{1};
  tf::TaskGroup group = executor.task_group();
  const tf::AsyncTask first = group.silent_dependent_async([&] { gate.wait(); });
  const tf::AsyncTask second = group.silent_dependent_async([] {}, first);
  for (std::size_t task = 0; task < batch.size; ++task) {
    group.silent_dependent_async([&batch, task] { batch.run(task); }, first, second);
  }
  while_pending();
  gate.count_down();
  group.corun();
}

void run_chain(tf::Executor& executor, Chain& links) {
  tf::TaskGroup group = executor.task_group();
  tf::AsyncTask last = group.silent_dependent_async([&links] { links.run(0); });
  for (std::size_t link = 1; link < links.size; ++link) {
    last = group.silent_dependent_async([&links, link] { links.run(link); }, &last, &last + 1);
  }
  group.corun();
}

Pass build_while_running(tf::Executor& executor, Grid& grid) {
  return [&] {
    tf::TaskGroup group = executor.task_group();
    std::vector<tf::AsyncTask> latest(grid.side());
    for (std::size_t row = 0; row < grid.size(); row += grid.side()) {
      for (std::size_t column = 0; column < grid.side(); ++column) {
        // The task to the left and the task above lie side by side in `latest`.
        tf::AsyncTask* above = &latest[column];
        *above = group.silent_dependent_async([&grid, cell = row + column] { grid.run(cell); },
                                              column > 0 ? above - 1 : above,
                                              row > 0 ? above + 1 : above);
      }
    }
    group.corun();
  };
}

Pass build_taskflow(tf::Executor& executor, Grid& grid) {
  auto flow = std::make_shared<tf::Taskflow>();
  std::vector<tf::Task> tasks;
  for (std::size_t cell = 0; cell < grid.size(); ++cell) {
    tf::Task task = tasks.emplace_back(flow->emplace([&grid, cell] { grid.run(cell); }));
    if (cell >= grid.side()) task.succeed(tasks[cell - grid.side()]);
    if (cell % grid.side() != 0) task.succeed(tasks[cell - 1]);
  }
  return [&executor, flow] { executor.corun(*flow); };
}

template <class Partitioner>
Looper looper(tf::Executor& executor) {
  return {[&executor](const Loop& loop) -> Pass {
    using Range = tf::IndexRange<std::size_t>;
    // Without a chunk size, the static partitioner gives each worker one equal share.
    const bool is_static = Partitioner::type() == tf::PartitionerType::STATIC;
    auto flow = std::make_shared<tf::Taskflow>();
    flow->for_each_by_index(
        Range{0, loop.size, 1}, [&loop](Range range) { loop.run(range.begin(), range.end()); },
        Partitioner{is_static ? 0 : loop.grain});
    return [&executor, flow] { executor.corun(*flow); };
  }};
}

template <class Partitioner = tf::GuidedPartitioner<>>
Measures host_loops(const Run& run, LoopWorkload loops) {
  return on_worker([loops](const Run& same, tf::Executor& executor) {
    return loops(same, looper<Partitioner>(executor));
  })(run);
}

// Taskflow 4 has no priorities, so these are ordinary tasks.
Measures stream(const Run& run, tf::Executor& executor) {
  return streaming_frames(
      run, looper<tf::GuidedPartitioner<>>(executor),
      {[&](std::function<void()> job) { executor.silent_async(std::move(job)); }});
}

Measures wake_by_async(const Run& run, tf::Executor& executor) {
  return wake(run, [&](Stamp& stamp) { executor.silent_async([&stamp] { stamp.mark(); }); });
}

void run_errand(tf::Executor& executor, Errand& errand) {
  tf::TaskGroup awaited = executor.task_group();
  tf::TaskGroup others = executor.task_group();
  awaited.silent_async([&] { errand.run_short(); });
  errand.await_start();
  for (int job = 0; job < errand.long_jobs(); ++job) {
    others.silent_async([&] { errand.run_long(); });
  }
  awaited.corun();
  errand.wait_returned();
  others.corun();
}

HandOff hand_off(tf::Executor& executor) {
  return [&executor](const Pass& task, const Pass& meanwhile) {
    tf::TaskGroup group = executor.task_group();
    group.silent_async([&task] { task(); });
    meanwhile();
    group.corun();
  };
}

void run_as_group(tf::Executor& executor, const Loop& loop) {
  tf::TaskGroup group = executor.task_group();
  for (std::size_t i = 0; i < loop.size; ++i) {
    group.silent_async([&loop, i] { loop.run(i, i + 1); });
  }
  group.corun();
}

void recurse(tf::Executor& executor, const Loop& loop, std::size_t begin, std::size_t end) {
  if (end - begin == 1) {
    loop.run(begin, end);
    return;
  }
  const std::size_t middle = begin + ((end - begin) / 2);
  tf::TaskGroup group = executor.task_group();
  const auto later = [&] { recurse(executor, loop, middle, end); };
  group.silent_async([&later] { later(); });
  recurse(executor, loop, begin, middle);
  group.corun();
}

void run_as_tree(tf::Executor& executor, const Loop& loop) {
  recurse(executor, loop, 0, loop.size);
}

auto in_task_by(void (*spread)(tf::Executor&, const Loop&)) {
  return on_worker([spread](const Run& run, tf::Executor& executor) {
    return in_task(run, hand_off(executor),
                   looping_by(std::bind_front(spread, std::ref(executor))));
  });
}

Measures loop_in_task(const Run& run, tf::Executor& executor) {
  return in_task(run, hand_off(executor), looper<tf::GuidedPartitioner<>>(executor));
}

// A task cannot be bound to a thread. So Render is an executor of one worker, and the node that
// hands it a system runs other tasks until that system has ended.
Pass build_frame(tf::Executor& executor, tf::Executor& render, std::span<const System> systems) {
  const auto run_on_render = [&executor, &render](const System& system) {
    const std::future<void> ended = render.async([&system] { system.run(); });
    executor.corun_until(
        [&] { return ended.wait_for(std::chrono::seconds{0}) == std::future_status::ready; });
  };
  auto flow = std::make_shared<tf::Taskflow>();
  std::vector<tf::Task> tasks;
  for (const System& system : systems) {
    tasks.push_back(system.place == Place::render
                        ? flow->emplace([&system, run_on_render] { run_on_render(system); })
                        : flow->emplace([&system] { system.run(); }));
    for (const std::size_t index : system.after) tasks.back().succeed(tasks[index]);
  }
  return [&executor, flow] { executor.corun(*flow); };
}

Measures engine_by_taskflow(const Run& run, tf::Executor& executor) {
  tf::Executor render{1};
  return engine(run, std::bind_front(build_frame, std::ref(executor), std::ref(render)),
                looper<tf::GuidedPartitioner<>>(executor));
}

auto graphs_by_taskflow(Measures (*workload)(const Run&, const PrepareFrame&)) {
  return on_worker([workload](const Run& run, tf::Executor& executor) {
    tf::Executor render{1};
    return workload(run, std::bind_front(build_frame, std::ref(executor), std::ref(render)));
  });
}

Entries entries() {
  Entries all{
      {"engine", on_worker(engine_by_taskflow)},
      {"frame-graph", graphs_by_taskflow(frame_graphs)},
      {"tiny-graph", graphs_by_taskflow(tiny_graph)},
      {"loop-in-task", on_worker(loop_in_task)},
      {"group-in-task", in_task_by(run_as_group)},
      {"tree-in-task", in_task_by(run_as_tree)},
      {"clustered/guided", [](const Run& run) { return host_loops(run, clustered); }},
      {"clustered/dynamic",
       [](const Run& run) { return host_loops<tf::DynamicPartitioner<>>(run, clustered); }},
      {"fork-join", on_worker(fork_join, fibonacci)},
      {"queens", on_worker(queens, walk)},
      {"skynet", on_worker(skynet, walk)},
      {"spawn", on_worker(spawn, run_batch)},
      {"sweep", on_worker(sweep, run_batch)},
      {"pending", on_worker(pending, hold_batch)},
      {"chain", on_worker(chain, run_chain)},
      {"wavefront", on_worker(wavefront, build_while_running)},
      {"replay", on_worker(wavefront, build_taskflow)},
      {"contended", [](const Run& run) { return host_loops(run, contended_frames); }},
      {"idle", [](const Run& run) { return host_loops(run, idle); }},
      {"stream", on_worker(stream)},
      {"wake", on_worker(wake_by_async)},
      {"wait", on_worker(wait, run_errand)},
  };
  const auto add = [&all](const char* variant, auto host) {
    add_loops(all, variant, host);
    add_systems(all, variant, host);
    all.push_back({std::string{"crowd/"} + variant,
                   [host](const Run& run) { return host(run, crowd_by_loops); }});
  };
  add("guided", host_loops<tf::GuidedPartitioner<>>);
  add("static", host_loops<tf::StaticPartitioner<>>);
  add("dynamic", host_loops<tf::DynamicPartitioner<>>);
  return all;
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) { return bench::contest(argc, argv, "Taskflow", bench::entries()); }
