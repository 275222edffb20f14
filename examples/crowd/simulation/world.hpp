#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "simulation/vec2.hpp"

namespace crowd {

/// How an entity is drawn.
struct Tint {
  std::uint8_t red = 0;
  std::uint8_t green = 0;
  std::uint8_t blue = 0;
};

/// All the state of the simulation, with one column for each component. The unit of length is how
/// far an entity sees, and the unit of time is a frame.
struct World {
  /// The area, which grows with the crowd so that its density stays the same.
  Vec2 size;
  std::uint64_t frame = 0;

  // These last from frame to frame.
  std::vector<Vec2> position;
  std::vector<Vec2> velocity;
  std::vector<float> stamina;   ///< From 0, when spent, to 1.
  std::vector<float> wingbeat;  ///< How far through a beat it is, from 0 to 1.

  // These are worked out anew in each.
  std::vector<Vec2> steering;
  std::vector<Vec2> avoidance;
  std::vector<Tint> tint;

  [[nodiscard]] std::size_t entities() const { return position.size(); }
};

/// The entities from `begin` up to `end`.
struct Entities {
  std::size_t begin = 0;
  std::size_t end = 0;
};

/// A world of `entities` entities, scattered in the same way on every run.
World scatter(std::size_t entities);

/// A hash of every bit of the state that lasts, and of every tint.
std::uint64_t checksum(const World& world);

}  // namespace crowd
