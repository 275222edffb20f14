#include "simulation/systems.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <span>

namespace crowd {
namespace {

// The three forces of a flock. Less separation packs it tighter, and so makes a frame dearer.
constexpr float separation = 0.2F;
constexpr float alignment = 0.35F;
constexpr float cohesion = 0.006F;

constexpr float least_speed = 0.35F;
constexpr float most_speed = 0.5F;

/// How near a danger must be to be felt, as a share of the world's height.
constexpr float alarm_range = 0.06F;
constexpr float fear_of_edges = 0.04F;
constexpr float fear_of_hawks = 0.05F;

/// `max(0, x)`, spelled so that no compiler makes an unpredictable branch of it.
float positive_part(float x) { return 0.5F * (x + std::abs(x)); }

/// From 1 at no distance down to 0 at a distance of 1 or more.
float nearness(Vec2 offset) { return positive_part(1 - dot(offset, offset)); }

/// From 1 at the low edge, through 0 beyond the margin, to -1 at the high edge.
float away_from_edges(float position, float extent, float margin) {
  return (positive_part(margin - position) - positive_part(position + margin - extent)) / margin;
}

/// The hawks patrol fixed curves, and keep the flocks from settling into one.
std::array<Vec2, 3> hawks_in(const World& world) {
  const float time = static_cast<float>(world.frame) * most_speed / world.size.y;
  const auto hawk = [&](float across, float down) {
    return Vec2{world.size.x * (0.5F + 0.4F * std::sin(time + across)),
                world.size.y * (0.5F + 0.4F * std::sin(1.6F * time + down))};
  };
  return {hawk(0.2F, 5.0F), hawk(2.6F, 2.0F), hawk(3.4F, 5.6F)};
}

}  // namespace

void steer(EntityChunk& chunk, const Grid& grid) {
  for (std::size_t i = 0; i < chunk.size; ++i) {
    const Vec2 position = chunk.position[i];
    float total_weight = 0;  // Ends at 1 or more, as an entity is among its own neighbours.
    Vec2 total_velocity;
    Vec2 pull;
    for (const std::span<const Neighbour> row : grid.around(position)) {
      for (const Neighbour& other : row) {
        const Vec2 offset = other.position - position;
        const float weight = nearness(offset);
        total_weight += weight;
        total_velocity += other.velocity * weight;
        pull += offset * (weight * (cohesion - separation * weight * weight));
      }
    }
    const Vec2 mean_velocity = total_velocity * (1 / total_weight);
    chunk.steering[i] = pull + (mean_velocity - chunk.velocity[i]) * alignment;
  }
}

void avoid(EntityChunk& chunk, const World& world) {
  const std::array hawks = hawks_in(world);
  const Vec2 size = world.size;
  const float range = alarm_range * size.y;
  for (std::size_t i = 0; i < chunk.size; ++i) {
    const Vec2 position = chunk.position[i];
    const Vec2 inwards{away_from_edges(position.x, size.x, range),
                       away_from_edges(position.y, size.y, range)};
    Vec2 force = inwards * fear_of_edges;
    for (const Vec2 hawk : hawks) {
      const Vec2 away = (position - hawk) * (1 / range);
      force += away * (nearness(away) * fear_of_hawks);
    }
    chunk.avoidance[i] = force;
  }
}

void advance(EntityChunk& chunk, const World& world) {
  for (std::size_t i = 0; i < chunk.size; ++i) {
    Vec2 velocity = chunk.velocity[i] + chunk.steering[i] + chunk.avoidance[i];
    if (const float speed = length(velocity); speed > 0) {
      velocity = velocity * (std::clamp(speed, least_speed, most_speed) / speed);
    }
    const Vec2 position = chunk.position[i] + velocity;
    chunk.velocity[i] = velocity;
    chunk.position[i] = {std::clamp(position.x, 0.0F, world.size.x),
                         std::clamp(position.y, 0.0F, world.size.y)};
  }
}

}  // namespace crowd
