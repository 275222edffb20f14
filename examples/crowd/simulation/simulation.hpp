#pragma once

#include <cstddef>
#include <takt/graph.hpp>
#include <takt/scheduler.hpp>
#include <takt/task.hpp>

#include "simulation/grid.hpp"
#include "simulation/world.hpp"

namespace crowd {

/// A crowd, and the systems that make up its frame.
class Simulation {
 public:
  Simulation(takt::Scheduler& scheduler, std::size_t entities);

  /// Launches one frame's systems. The world is theirs until the returned task has ended.
  [[nodiscard]] takt::Task<> step();

  [[nodiscard]] const World& world() const { return world_; }

 private:
  World world_;
  Grid grid_;
  takt::Graph systems_;  // Last, so that it waits for its run before the data goes.
};

}  // namespace crowd
