#include <algorithm>
#include <array>
#include <memory>
#include <vector>

#include "workloads/engine_frame.hpp"
#include "workloads/workloads.hpp"

namespace takt::simulation {
namespace {

// The engine frame's systems, with their prerequisites by index.
class Engine {
 public:
  explicit Engine(const Stage& stage) : stage_(stage), render_(stage.scheduler, "Render") {
    render_.start();
    for (const bench::Description& system : systems_) {
      std::vector<std::size_t>& earlier = prerequisites_.emplace_back();
      for (const std::string_view name : system.after) {
        const auto found = std::ranges::find(systems_, name, &bench::Description::name);
        earlier.push_back(static_cast<std::size_t>(found - systems_.begin()));
      }
    }
  }

  void run_frame() {
    std::vector<Task<>> tasks;
    for (const bench::Description& system : systems_) {
      std::vector<Task<>> earlier;
      for (const std::size_t index : prerequisites_[tasks.size()]) earlier.push_back(tasks[index]);
      Executor& executor =
          system.place == bench::Place::render ? static_cast<Executor&>(render_) : stage_.scheduler;
      tasks.push_back(executor.launch(after(earlier), [this, &system] { run(system); }));
    }
    when_all(stage_.scheduler, tasks).wait();
  }

  // As if each loop had all the cores to itself.
  [[nodiscard]] Time span() const {
    std::vector<Time> ends;
    for (const bench::Description& system : systems_) {
      Time start{};
      for (const std::size_t index : prerequisites_[ends.size()])
        start = std::max(start, ends[index]);
      const auto cores = static_cast<std::int64_t>(stage_.cores);
      ends.push_back(start + serial_time(system) +
                     item_time(system) * ((system.items + cores - 1) / cores));
    }
    return std::ranges::max(ends);
  }

 private:
  static Time serial_time(const bench::Description& system) {
    return 1us * static_cast<std::int64_t>(system.serial_us);
  }
  static Time item_time(const bench::Description& system) {
    return Time{1us * system.loop_us} / std::max<std::int64_t>(system.items, 1);
  }

  void run(const bench::Description& system) const {
    work(serial_time(system));
    parallel_for_chunks(stage_.scheduler, {.name = system.name},
                        static_cast<std::size_t>(system.items),
                        [item = item_time(system)](Chunk chunk) {
                          work(item * static_cast<std::int64_t>(chunk.end - chunk.begin));
                        });
  }

  const Stage& stage_;
  NamedThread render_;
  std::vector<bench::Description> systems_ = bench::describe_frame();
  std::vector<std::vector<std::size_t>> prerequisites_;
};

}  // namespace

Program short_loops(const Stage& stage) {
  constexpr std::size_t loops = 10;
  const auto run_frame = [&stage] {
    for (std::size_t loop = 0; loop < loops; ++loop) {
      work_serially(serial_gap);
      parallel_for(stage.scheduler, stage.tasks(),
                   [&stage, first = loop * stage.tasks()](std::size_t index) {
                     stage.run_task(first + index);
                   });
    }
  };
  return {run_frame, loops * stage.tasks()};
}

Program carried_systems(const Stage& stage) {
  constexpr std::size_t loops = 12;
  static std::array<int, 8> columns{};  // only their addresses matter
  const std::size_t items = stage.tasks();
  const auto graph = std::make_shared<Graph>(stage.scheduler);
  for (std::size_t loop = 0; loop < loops; ++loop) {
    graph->add_for(uses(reads_each(columns[loop % columns.size()]),
                        writes_each(columns[(loop + 1) % columns.size()])),
                   items, [&stage, first = loop * items](Chunk chunk) {
                     for (; chunk.begin != chunk.end; ++chunk.begin)
                       stage.run_task(first + chunk.begin);
                   });
  }
  return {[graph] { graph->launch().wait(); }, loops * items};
}

Program engine(const Stage& stage) {
  const auto game = std::make_shared<Engine>(stage);
  return {[game] { game->run_frame(); }, 0, game->span()};
}

}  // namespace takt::simulation
