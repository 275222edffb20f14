#include "simulation/simulation.hpp"

#include "simulation/systems.hpp"

namespace crowd {

// The systems are listed as one thread would run them, and takt works out what may overlap. Every
// loop uses the columns only entity by entity, so a core takes its entities through all of them.
Simulation::Simulation(takt::Scheduler& scheduler, std::size_t entities)
    : world_(scatter(entities)), grid_(world_), systems_(scheduler) {
  using takt::reads, takt::reads_each, takt::uses, takt::writes, takt::writes_each;
  World& w = world_;
  const auto add_loop = [&](const char* name, const takt::Uses& used, auto system) {
    systems_.add_for({.name = name}, used, entities,
                     [&w, system](takt::Chunk chunk) { system(w, {chunk.begin, chunk.end}); });
  };

  systems_.add({.name = "sort"},
               uses(reads(w.position, w.velocity, w.stamina, w.wingbeat), writes(grid_)),
               [this] { grid_.rebuild(world_); });
  add_loop("deal", uses(reads(grid_), writes_each(w.position, w.velocity, w.stamina, w.wingbeat)),
           [this](World& world, Entities some) { grid_.deal(world, some); });
  add_loop("steer", uses(reads(grid_), reads_each(w.position, w.velocity), writes_each(w.steering)),
           [this](World& world, Entities some) { steer(world, grid_, some); });
  add_loop("avoid", uses(reads_each(w.position), writes_each(w.avoidance)), avoid);
  add_loop("tire", uses(reads_each(w.avoidance), writes_each(w.stamina)), tire);
  add_loop("accelerate",
           uses(reads_each(w.steering, w.avoidance, w.stamina), writes_each(w.velocity)),
           accelerate);
  add_loop("advance", uses(reads_each(w.velocity), writes_each(w.position)), advance);
  add_loop("flap", uses(reads_each(w.velocity), writes_each(w.wingbeat)), flap);
  add_loop("shade", uses(reads_each(w.velocity, w.wingbeat), writes_each(w.tint)), shade);
}

takt::Task<> Simulation::step() {
  ++world_.frame;
  return systems_.launch();
}

}  // namespace crowd
