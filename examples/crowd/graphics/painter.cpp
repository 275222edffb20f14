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

Colour colour_of(Tint tint) {
  return {static_cast<float>(tint.red), static_cast<float>(tint.green),
          static_cast<float>(tint.blue)};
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
  for (std::size_t i = 0; i < world.entities(); ++i) {
    const int left = static_cast<int>(world.position[i].x * scale.x);
    const int top = static_cast<int>(world.position[i].y * scale.y);
    const Colour colour = colour_of(world.tint[i]);
    for (int y = top; y < top + side; ++y) {
      for (int x = left; x < left + side; ++x) target.blend(x, y, colour, opacity);
    }
  }
}

}  // namespace crowd
