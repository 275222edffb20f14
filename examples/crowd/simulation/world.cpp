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
  World world{.size = {height * aspect, height},
              .position = std::vector<Vec2>(entities),
              .velocity = std::vector<Vec2>(entities),
              .stamina = std::vector<float>(entities, 1),
              .wingbeat = std::vector<float>(entities),
              .steering = std::vector<Vec2>(entities),
              .avoidance = std::vector<Vec2>(entities),
              .tint = std::vector<Tint>(entities)};

  // The standard fixes this generator's output, but not that of its distributions.
  std::minstd_rand generator;
  const auto random = [&] {
    return static_cast<float>(generator()) / static_cast<float>(std::minstd_rand::modulus);
  };

  for (std::size_t i = 0; i < entities; ++i) {
    world.position[i] = {random() * world.size.x, random() * world.size.y};
    world.velocity[i] = Vec2{random() - 0.5F, random() - 0.5F} * start_speed;
    world.wingbeat[i] = random();
  }
  return world;
}

std::uint64_t checksum(const World& world) {
  // FNV-1a, taking a number at a time.
  std::uint64_t hash = 0xcbf29ce484222325;
  const auto add = [&](std::uint32_t bits) { hash = (hash ^ bits) * 0x100000001b3; };
  for (std::size_t i = 0; i < world.entities(); ++i) {
    for (const float value : {world.position[i].x, world.position[i].y, world.velocity[i].x,
                              world.velocity[i].y, world.stamina[i], world.wingbeat[i]}) {
      add(std::bit_cast<std::uint32_t>(value));
    }
    for (const std::uint8_t value : {world.tint[i].red, world.tint[i].green, world.tint[i].blue})
      add(value);
  }
  return hash;
}

}  // namespace crowd
