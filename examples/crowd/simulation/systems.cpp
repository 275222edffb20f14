#include "simulation/systems.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>

namespace crowd {
namespace {

// The three forces of a flock. Less separation packs it tighter, and so makes a frame dearer.
constexpr float separation = 0.2F;
constexpr float alignment = 0.35F;
constexpr float cohesion = 0.006F;

constexpr float least_speed = 0.35F;
constexpr float tired_speed = 0.42F;
constexpr float most_speed = 0.5F;

/// The stamina that a unit of avoidance costs, and the share of what is spent that a frame
/// restores.
constexpr float cost_of_fleeing = 20;
constexpr float recovery = 0.01F;

/// Wingbeats a frame, for a unit of speed squared, and how much the tint varies with them.
constexpr float beat_rate = 0.3F;
constexpr float glint = 0.25F;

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

void steer(World& world, const Grid& grid, Entities some) {
  for (std::size_t i = some.begin; i < some.end; ++i) {
    const Vec2 position = world.position[i];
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
    world.steering[i] = pull + (mean_velocity - world.velocity[i]) * alignment;
  }
}

void avoid(World& world, Entities some) {
  const std::array hawks = hawks_in(world);
  const Vec2 size = world.size;
  const float range = alarm_range * size.y;
  for (std::size_t i = some.begin; i < some.end; ++i) {
    const Vec2 position = world.position[i];
    const Vec2 inwards{away_from_edges(position.x, size.x, range),
                       away_from_edges(position.y, size.y, range)};
    Vec2 force = inwards * fear_of_edges;
    for (const Vec2 hawk : hawks) {
      const Vec2 away = (position - hawk) * (1 / range);
      force += away * (nearness(away) * fear_of_hawks);
    }
    world.avoidance[i] = force;
  }
}

void tire(World& world, Entities some) {
  for (std::size_t i = some.begin; i < some.end; ++i) {
    const float effort = dot(world.avoidance[i], world.avoidance[i]) * cost_of_fleeing;
    world.stamina[i] = positive_part(world.stamina[i] + (1 - world.stamina[i]) * recovery - effort);
  }
}

void accelerate(World& world, Entities some) {
  for (std::size_t i = some.begin; i < some.end; ++i) {
    const Vec2 velocity = world.velocity[i] + world.steering[i] + world.avoidance[i];
    const float limit = tired_speed + (most_speed - tired_speed) * world.stamina[i];
    const float speed = length(velocity);
    world.velocity[i] =
        speed > 0 ? velocity * (std::clamp(speed, least_speed, limit) / speed) : velocity;
  }
}

void advance(World& world, Entities some) {
  const Vec2 size = world.size;
  for (std::size_t i = some.begin; i < some.end; ++i) {
    const Vec2 position = world.position[i] + world.velocity[i];
    world.position[i] = {std::clamp(position.x, 0.0F, size.x),
                         std::clamp(position.y, 0.0F, size.y)};
  }
}

void flap(World& world, Entities some) {
  for (std::size_t i = some.begin; i < some.end; ++i) {
    const float beats = world.wingbeat[i] + dot(world.velocity[i], world.velocity[i]) * beat_rate;
    world.wingbeat[i] = beats - static_cast<float>(static_cast<int>(beats));
  }
}

// Coral to the east, gold to the south, cyan to the west and violet to the north.
void shade(World& world, Entities some) {
  for (std::size_t i = some.begin; i < some.end; ++i) {
    const float speed = length(world.velocity[i]);
    const Vec2 heading = speed > 0 ? world.velocity[i] * (1 / speed) : Vec2{};
    const float light = 1 - glint * std::abs(world.wingbeat[i] - 0.5F);
    const auto lit = [light](float value) { return static_cast<std::uint8_t>(value * light); };
    world.tint[i] = {lit(160 + 90 * heading.x + 25 * heading.y),
                     lit(165 - 50 * heading.x + 60 * heading.y),
                     lit(180 - 55 * heading.x - 50 * heading.y)};
  }
}

}  // namespace crowd
