#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "simulation/vec2.hpp"
#include "simulation/world.hpp"

namespace crowd {

/// What one entity sees of another.
struct Neighbour {
  Vec2 position;
  Vec2 velocity;
};

/// A copy of the crowd, sorted into unit squares, in which to find an entity's neighbours.
///
/// The order within a square depends only on the world, so sums over neighbours round the same way
/// whichever thread computes them.
class Grid {
 public:
  explicit Grid(const World& world);

  /// Sorts a copy of the entities by where they are now.
  void rebuild(const World& world);

  /// Puts the entities back into the world in the sorted order, so that those which are close in
  /// memory share their neighbours, and find them in the cache.
  void deal(World& world, Entities some) const;

  /// The entities in the nine squares round `position`, a row of three squares at a time.
  [[nodiscard]] std::array<std::span<const Neighbour>, 3> around(Vec2 position) const {
    const auto row = [&](std::size_t middle) {
      return std::span{sorted_}.subspan(starts_[middle - 1],
                                        starts_[middle + 2] - starts_[middle - 1]);
    };
    const std::size_t cell = cell_of(position);
    return {row(cell - columns_), row(cell), row(cell + columns_)};
  }

 private:
  // What an entity takes with it that its neighbours do not see.
  struct Condition {
    float stamina = 0;
    float wingbeat = 0;
  };

  // A border of empty cells gives every entity's cell eight neighbours.
  [[nodiscard]] std::size_t cell_of(Vec2 position) const {
    return ((static_cast<std::uint32_t>(position.y) + 1) * columns_) +
           static_cast<std::uint32_t>(position.x) + 1;
  }

  std::size_t columns_;
  std::vector<std::uint32_t> starts_;  // Where each cell begins in `sorted_`.
  std::vector<Neighbour> sorted_;
  std::vector<Condition> conditions_;  // In the same order.
};

}  // namespace crowd
