#pragma once

// The rules of the flock. Each system writes only the chunk that it is given, so any number of
// chunks can be updated at once and in any order. None of them knows about threads.

#include "simulation/grid.hpp"
#include "simulation/world.hpp"

namespace crowd {

/// Sets `steering` from each entity's neighbours: keep apart, fly the same way, stay together.
void steer(EntityChunk& chunk, const Grid& grid);

/// Sets `avoidance`: flee from the hawks, and turn back at the edges of the world.
void avoid(EntityChunk& chunk, const World& world);

/// Applies both forces, and moves each entity by one frame.
void advance(EntityChunk& chunk, const World& world);

}  // namespace crowd
