#include <algorithm>
#include <atomic>
#include <memory>
#include <vector>

#include "workloads/workloads.hpp"

namespace takt::simulation {
namespace {

void run_by_halves(const Stage& stage, std::size_t begin, std::size_t end) {
  if (end - begin == 1) return stage.run_task(begin);
  const std::size_t middle = begin + (end - begin) / 2;
  join(
      stage.scheduler, [&] { run_by_halves(stage, begin, middle); },
      [&] { run_by_halves(stage, middle, end); });
}

void launch_by_halves(const Stage& stage, std::size_t begin, std::size_t end) {
  if (end - begin == 1) return stage.run_task(begin);
  const std::size_t middle = begin + (end - begin) / 2;
  const Task<> later =
      stage.scheduler.launch([=, &stage] { launch_by_halves(stage, middle, end); });
  launch_by_halves(stage, begin, middle);
  later.wait();
}

void spawn_in_shares(const Stage& stage, const auto& task) {
  TaskGroup group{stage.scheduler};
  for (std::size_t first = 0; first < stage.tasks(); first += stage.tasks_per_core) {
    group.post([&, first] {
      for (std::size_t index = first; index < first + stage.tasks_per_core; ++index)
        group.post([&task, index] { task(index); });
    });
  }
  group.wait();
}

// A square's diagonals are half its side long on average, so this gives each core two tasks at
// once.
std::size_t side_of_square(const Stage& stage) { return 4 * stage.cores; }

// In the first and last few diagonals, some cores can have nothing to do.
Program on_square(const Stage& stage, std::function<void()> run_frame) {
  const std::size_t tasks = side_of_square(stage) * side_of_square(stage);
  const auto steps = static_cast<int>(tasks / stage.cores + stage.cores - 1);
  return {std::move(run_frame), tasks, stage.task_time * steps};
}

// Each task posts the next.
void run_in_turn(const Stage& stage, TaskGroup& group, std::size_t index, std::size_t end) {
  stage.run_task(index);
  static_cast<void>(this_task::should_yield());
  if (index + 1 != end) group.post([&, index, end] { run_in_turn(stage, group, index + 1, end); });
}

}  // namespace

Program fork_join(const Stage& stage) {
  return {[&] { run_by_halves(stage, 0, stage.tasks()); }, stage.tasks()};
}

Program spawn_from_game(const Stage& stage) {
  const auto run_frame = [&] {
    TaskGroup group{stage.scheduler};
    for (std::size_t index = 0; index < stage.tasks(); ++index)
      group.post([&stage, index] { stage.run_task(index); });
    group.wait();
  };
  return {run_frame, stage.tasks()};
}

Program spawn_from_workers(const Stage& stage) {
  return {[&] { spawn_in_shares(stage, [&](std::size_t index) { stage.run_task(index); }); },
          stage.tasks()};
}

Program nested_waits(const Stage& stage) {
  return {[&] { launch_by_halves(stage, 0, stage.tasks()); }, stage.tasks()};
}

Program events(const Stage& stage) {
  const auto signal = [&stage](std::size_t index) {
    const Event done{stage.scheduler};
    stage.run_task(index);
    done.trigger();
  };
  return {[&stage, signal] { spawn_in_shares(stage, signal); }, stage.tasks()};
}

Program shared_counter(const Stage& stage) {
  const auto counter = std::make_shared<std::atomic<std::size_t>>();
  const auto count_and_run = [&stage, &count = *counter](std::size_t index) {
    count.fetch_add(1);
    stage.run_task(index);
  };
  return {[&stage, counter, count_and_run] { spawn_in_shares(stage, count_and_run); },
          stage.tasks()};
}

Program wavefront(const Stage& stage) {
  return on_square(stage, [&stage, side = side_of_square(stage)] {
    // The first stays empty, and so counts as done.
    std::vector<Task<>> latest(side + 1);
    for (std::size_t cell = 0; cell < side * side; ++cell) {
      const std::size_t column = cell % side;
      latest[column + 1] = stage.scheduler.launch(after(latest[column], latest[column + 1]),
                                                  [&stage, cell] { stage.run_task(cell); });
    }
    latest.back().wait();
  });
}

Program wavefront_graph(const Stage& stage) {
  const std::size_t side = side_of_square(stage);
  const auto graph = std::make_shared<Graph>(stage.scheduler);
  std::vector<Graph::Node> nodes;
  for (std::size_t cell = 0; cell < side * side; ++cell) {
    nodes.push_back(graph->add([&stage, cell] { stage.run_task(cell); }));
    if (cell >= side) graph->connect(nodes[cell - side], nodes[cell]);
    if (cell % side != 0) graph->connect(nodes[cell - 1], nodes[cell]);
  }
  return on_square(stage, [graph] { graph->launch().wait(); });
}

// Each step posts an urgent task for every fourth core, and the steps last for half of the frame.
Program urgent_stream(const Stage& stage) {
  constexpr std::size_t chain = 4;
  const std::size_t steps = stage.tasks_per_core / 2;
  const std::size_t per_step = std::max<std::size_t>(stage.cores / 4, 1);
  const auto run_frame = [=, &stage] {
    TaskGroup group{stage.scheduler};
    for (std::size_t first = 0; first < stage.tasks(); first += chain)
      group.post(
          [&, first] { run_in_turn(stage, group, first, std::min(first + chain, stage.tasks())); });
    for (std::size_t step = 0; step < steps; ++step) {
      for (std::size_t at = 0; at < per_step; ++at)
        group.post({.priority = Priority::high}, [&stage, at] { stage.run_task(at); });
      stage.run_task(step);
    }
    group.wait();
  };
  return {run_frame, stage.tasks() + steps * (per_step + 1)};
}

Program mostly_idle(const Stage& stage) {
  constexpr std::size_t chains = 3;
  constexpr std::size_t length = 50;
  const auto run_frame = [&stage] {
    TaskGroup group{stage.scheduler};
    for (std::size_t first = 0; first < chains * length; first += length)
      group.post([&, first] { run_in_turn(stage, group, first, first + length); });
    for (std::size_t index = 0; index < length; ++index) stage.run_task(index);
    group.wait();
  };
  return {run_frame, (chains + 1) * length, stage.task_time * int{length}};
}

Program sparse_tasks(const Stage& stage) {
  constexpr std::size_t steps = 40;
  const auto run_frame = [&stage] {
    for (std::size_t step = 0; step < steps; ++step) {
      const auto task = [&stage, step] { stage.run_task(step); };
      const Task<> first = stage.scheduler.launch(task);
      const Task<> second = stage.scheduler.launch(task);
      task();
      first.wait();
      second.wait();
    }
  };
  return {run_frame, 3 * steps, stage.task_time * int{steps}};
}

}  // namespace takt::simulation
