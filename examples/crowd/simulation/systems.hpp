#pragma once

// The rules of the flock. Each system writes only the entities that it is given, so any number of
// them can be updated at once and in any order. None of them knows about threads.

#include "simulation/grid.hpp"
#include "simulation/world.hpp"

namespace crowd {

/// Sets `steering` from each entity's neighbours: keep apart, fly the same way, stay together.
void steer(World& world, const Grid& grid, Entities some);

/// Sets `avoidance`: flee from the hawks, and turn back at the edges of the world.
void avoid(World& world, Entities some);

/// Fleeing uses up `stamina`, and calm flight restores it.
void tire(World& world, Entities some);

/// Applies both forces to `velocity`, up to the speed that the entity has the stamina for.
void accelerate(World& world, Entities some);

/// Moves each entity by one frame.
void advance(World& world, Entities some);

/// Moves `wingbeat` on, sooner at a higher speed.
void flap(World& world, Entities some);

/// Sets `tint` from each entity's heading, and lets it glint as its wings beat.
void shade(World& world, Entities some);

}  // namespace crowd
