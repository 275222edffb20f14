#pragma once

#include <cstddef>
#include <takt/scheduler.hpp>
#include <takt/task.hpp>

#include "simulation/grid.hpp"
#include "simulation/world.hpp"

namespace crowd {

/// A crowd, and the order in which its systems run.
class Simulation {
 public:
  explicit Simulation(std::size_t entities) : world_(scatter(entities)), grid_(world_) {}

  /// Launches one frame's systems. The world is theirs until the returned task has ended.
  [[nodiscard]] takt::Task<> step(takt::Scheduler& scheduler);

  [[nodiscard]] const World& world() const { return world_; }

 private:
  World world_;
  Grid grid_;
};

}  // namespace crowd
