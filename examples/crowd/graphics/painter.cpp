#include "graphics/painter.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace crowd {
namespace {

constexpr Colour night{8, 10, 24};
/// Out of 256, how much of a picture is left in the next. More gives longer trails.
constexpr unsigned afterglow = 208;
constexpr float opacity = 0.6F;
/// The side of a dot in pixels, which is reached when the crowd is small.
constexpr int largest_dot = 5;

/// Coral to the east, gold to the south, cyan to the west and violet to the north.
Colour colour_of(Vec2 velocity) {
  const float speed = length(velocity);
  const Vec2 heading = speed > 0 ? velocity * (1 / speed) : Vec2{};
  return {160 + 90 * heading.x + 25 * heading.y, 165 - 50 * heading.x + 60 * heading.y,
          180 - 55 * heading.x - 50 * heading.y};
}

void fade(const Image& previous, const Image& backdrop, Image& target) {
  std::ranges::transform(previous.bytes(), backdrop.bytes(), target.bytes().begin(),
                         [](unsigned old, unsigned behind) {
                           const unsigned mix = old * afterglow + behind * (256 - afterglow);
                           return static_cast<std::uint8_t>(mix / 256);
                         });
}

}  // namespace

Painter::Painter() {
  for (int y = 0; y < backdrop_.height(); ++y) {
    for (int x = 0; x < backdrop_.width(); ++x) backdrop_.blend(x, y, night);
  }
}

void Painter::paint(const World& world, const Image& previous, Image& target) const {
  fade(previous, backdrop_, target);

  const float pixels_per_unit = static_cast<float>(target.height()) / world.size.y;
  const int side = std::clamp(static_cast<int>(pixels_per_unit / 2), 1, largest_dot);
  const Vec2 scale{static_cast<float>(target.width() - side) / world.size.x,
                   static_cast<float>(target.height() - side) / world.size.y};
  for (const EntityChunk& chunk : world.chunks) {
    for (std::size_t i = 0; i < chunk.size; ++i) {
      const int left = static_cast<int>(chunk.position[i].x * scale.x);
      const int top = static_cast<int>(chunk.position[i].y * scale.y);
      const Colour colour = colour_of(chunk.velocity[i]);
      for (int y = top; y < top + side; ++y) {
        for (int x = left; x < left + side; ++x) target.blend(x, y, colour, opacity);
      }
    }
  }
}

}  // namespace crowd
