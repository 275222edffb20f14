#include "simulation/world.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <random>

namespace crowd {
namespace {

/// Entities in a unit square, on average. More give each one more neighbours to look at.
constexpr float density = 0.4F;
constexpr float aspect = 16.0F / 9.0F;
/// Even a handful of entities needs room to turn.
constexpr float least_height = 27.0F;
constexpr float start_speed = 0.5F;

}  // namespace

World scatter(std::size_t entities) {
  const float area = static_cast<float>(entities) / density;
  const float height = std::max(least_height, std::sqrt(area / aspect));
  World world{.size = {height * aspect, height}, .entities = entities, .frame = 0, .chunks = {}};

  // The standard fixes this generator's output, but not that of its distributions.
  std::minstd_rand generator;
  const auto random = [&] {
    return static_cast<float>(generator()) / static_cast<float>(std::minstd_rand::modulus);
  };

  for (std::size_t first = 0; first < entities; first += EntityChunk::capacity) {
    EntityChunk& chunk = world.chunks.emplace_back();
    chunk.size = std::min(EntityChunk::capacity, entities - first);
    for (std::size_t i = 0; i < chunk.size; ++i) {
      chunk.position[i] = {random() * world.size.x, random() * world.size.y};
      chunk.velocity[i] = Vec2{random() - 0.5F, random() - 0.5F} * start_speed;
    }
  }
  return world;
}

std::uint64_t checksum(const World& world) {
  // FNV-1a, taking a float at a time.
  std::uint64_t hash = 0xcbf29ce484222325;
  const auto add = [&](Vec2 value) {
    for (const float part : {value.x, value.y}) {
      hash = (hash ^ std::bit_cast<std::uint32_t>(part)) * 0x100000001b3;
    }
  };
  for (const EntityChunk& chunk : world.chunks) {
    for (std::size_t i = 0; i < chunk.size; ++i) {
      add(chunk.position[i]);
      add(chunk.velocity[i]);
    }
  }
  return hash;
}

}  // namespace crowd
