#include "simulation/grid.hpp"

#include <algorithm>
#include <numeric>

namespace crowd {
namespace {

/// Cells for every coordinate from 0 to `extent` inclusive, and the border on both sides.
std::size_t cells_along(float extent) { return static_cast<std::size_t>(extent) + 3; }

}  // namespace

Grid::Grid(const World& world)
    : columns_(cells_along(world.size.x)),
      starts_((columns_ * cells_along(world.size.y)) + 1),
      sorted_(world.entities()),
      conditions_(world.entities()) {}

// A counting sort. Each cell's entry first marks its end, and falls to its start as it is filled.
void Grid::rebuild(const World& world) {
  std::ranges::fill(starts_, 0U);
  for (const Vec2 position : world.position) ++starts_[cell_of(position)];
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  for (std::size_t i = 0; i < world.entities(); ++i) {
    const std::uint32_t place = --starts_[cell_of(world.position[i])];
    sorted_[place] = {world.position[i], world.velocity[i]};
    conditions_[place] = {world.stamina[i], world.wingbeat[i]};
  }
}

void Grid::deal(World& world, Entities some) const {
  for (std::size_t i = some.begin; i < some.end; ++i) {
    world.position[i] = sorted_[i].position;
    world.velocity[i] = sorted_[i].velocity;
    world.stamina[i] = conditions_[i].stamina;
    world.wingbeat[i] = conditions_[i].wingbeat;
  }
}

}  // namespace crowd
