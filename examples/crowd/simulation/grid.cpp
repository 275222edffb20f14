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
      sorted_(world.entities) {}

// A counting sort. Each cell's entry first marks its end, and falls to its start as it is filled.
void Grid::rebuild(World& world) {
  std::ranges::fill(starts_, 0U);
  for (const EntityChunk& chunk : world.chunks) {
    for (std::size_t i = 0; i < chunk.size; ++i) ++starts_[cell_of(chunk.position[i])];
  }
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  for (const EntityChunk& chunk : world.chunks) {
    for (std::size_t i = 0; i < chunk.size; ++i) {
      sorted_[--starts_[cell_of(chunk.position[i])]] = {chunk.position[i], chunk.velocity[i]};
    }
  }

  auto next = sorted_.cbegin();
  for (EntityChunk& chunk : world.chunks) {
    for (std::size_t i = 0; i < chunk.size; ++i, ++next) {
      chunk.position[i] = next->position;
      chunk.velocity[i] = next->velocity;
    }
  }
}

}  // namespace crowd
