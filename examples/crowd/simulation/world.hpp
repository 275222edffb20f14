#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "simulation/vec2.hpp"

namespace crowd {

/// A block of entities with one array for each component. It is the unit of parallel work.
struct EntityChunk {
  /// Larger chunks cost less to hand out; smaller ones balance better between threads.
  static constexpr std::size_t capacity = 256;

  std::size_t size = 0;
  std::array<Vec2, capacity> position{};
  std::array<Vec2, capacity> velocity{};
  std::array<Vec2, capacity> steering{};
  std::array<Vec2, capacity> avoidance{};
};

/// All the state of the simulation. The unit of length is how far an entity sees, and the unit of
/// time is a frame.
struct World {
  /// The area, which grows with the crowd so that its density stays the same.
  Vec2 size;
  std::size_t entities = 0;
  std::uint64_t frame = 0;
  std::vector<EntityChunk> chunks;
};

/// A world of `entities` entities, scattered in the same way on every run.
World scatter(std::size_t entities);

/// A hash of every bit of every position and velocity.
std::uint64_t checksum(const World& world);

}  // namespace crowd
