// A frame as a list of systems, each with what it reads and writes.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdio>
#include <numeric>
#include <takt/takt.hpp>
#include <vector>

namespace {

using Column = std::vector<float>;
constexpr std::size_t count = 10'000;

bool flock_gathers(takt::Scheduler& scheduler, takt::NamedThread& render) {
  Column position(count);
  std::iota(position.begin(), position.end(), 0.0F);
  Column velocity(count);
  float centre = 0;
  float drawn_width = 0;
  const auto find_centre = [&] { centre = std::reduce(position.begin(), position.end()) / count; };
  const auto steer = [&](takt::Chunk chunk) {
    for (auto i = chunk.begin; i < chunk.end; ++i) velocity[i] = (centre - position[i]) / 2;
  };
  const auto move = [&](takt::Chunk chunk) {
    for (auto i = chunk.begin; i < chunk.end; ++i) position[i] += velocity[i];
  };
  const auto draw = [&] { drawn_width = position.back() - position.front(); };

  using takt::reads, takt::reads_each, takt::uses, takt::writes, takt::writes_each;
  takt::Graph graph{scheduler};
  graph.add({.name = "centre"}, uses(reads(position), writes(centre)), find_centre);
  graph.add_for({.name = "steer"}, uses(reads(centre), reads_each(position), writes_each(velocity)),
                count, steer);
  graph.add_for({.name = "move"}, uses(reads_each(velocity), writes_each(position)), count, move);
  graph.add_on(render, {.name = "draw"}, uses(reads(position)), draw);

  for (int frame = 0; frame < 20; ++frame) graph.launch().get();

  std::printf("%s", graph.to_dot().c_str());
  return drawn_width < 1;
}

// As a script or an editor might describe it: the output is the sum of the inputs.
struct System {
  std::vector<std::size_t> inputs;
  std::size_t output;
};

bool systems_from_data_add_up(takt::Scheduler& scheduler) {
  std::vector<Column> columns(4, Column(count, 1));
  const std::array<System, 2> systems{{{{0, 1}, 2}, {{0, 1, 2}, 3}}};
  takt::Graph graph{scheduler};
  for (const System& system : systems) {
    takt::Uses used;
    for (const std::size_t id : system.inputs) used.add(takt::reads_each(columns[id]));
    used.add(takt::UseKind::writes_each, &columns[system.output], sizeof(Column));
    graph.add_for(used, count, [&columns, &system](takt::Chunk chunk) {
      for (auto i = chunk.begin; i < chunk.end; ++i) {
        columns[system.output][i] = 0;
        for (const std::size_t id : system.inputs) columns[system.output][i] += columns[id][i];
      }
    });
  }
  graph.launch().get();
  return std::ranges::all_of(columns[3], [](float sum) { return sum > 3.5F; });
}

}  // namespace

int main() {
  takt::Scheduler scheduler;
  takt::NamedThread render{scheduler, "Render"};
  render.start();
  return flock_gathers(scheduler, render) && systems_from_data_add_up(scheduler) ? 0 : 1;
}
