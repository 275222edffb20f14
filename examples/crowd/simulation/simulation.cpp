#include "simulation/simulation.hpp"

#include <takt/parallel_for.hpp>

#include "simulation/systems.hpp"

namespace crowd {

//          +-> steer -+
//   sort --+          +-> advance
//          +-> avoid -+
takt::Task<> Simulation::step(takt::Scheduler& scheduler) {
  ++world_.frame;

  // Runs `system` on every chunk, in parallel, once `prerequisites` have ended.
  const auto launch_system = [&](const char* name, const auto& prerequisites, auto system) {
    return takt::launch_for(scheduler, {.name = name}, prerequisites, world_.chunks.size(),
                            [this, system](takt::Chunk run) {
                              for (auto i = run.begin; i < run.end; ++i) system(world_.chunks[i]);
                            });
  };

  const takt::Task<> sorted = scheduler.launch({.name = "sort"}, [this] { grid_.rebuild(world_); });
  const takt::Task<> steered = launch_system("steer", takt::after(sorted),
                                             [this](EntityChunk& chunk) { steer(chunk, grid_); });
  const takt::Task<> warned = launch_system("avoid", takt::after(sorted),
                                            [this](EntityChunk& chunk) { avoid(chunk, world_); });
  return launch_system("advance", takt::after(steered, warned),
                       [this](EntityChunk& chunk) { advance(chunk, world_); });
}

}  // namespace crowd
