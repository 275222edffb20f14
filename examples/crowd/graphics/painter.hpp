#pragma once

#include "graphics/image.hpp"
#include "simulation/world.hpp"

namespace crowd {

inline constexpr int picture_width = 1280;
inline constexpr int picture_height = 720;

/// Draws the crowd: each entity as a dot of its tint, with a trail.
class Painter {
 public:
  /// Starts with a plain night sky as the backdrop.
  Painter();

  /// What is drawn behind the crowd.
  [[nodiscard]] Image& backdrop() { return backdrop_; }

  /// Draws `world` into `target`, over what remains of the `previous` picture.
  void paint(const World& world, const Image& previous, Image& target) const;

 private:
  Image backdrop_{picture_width, picture_height};
};

}  // namespace crowd
