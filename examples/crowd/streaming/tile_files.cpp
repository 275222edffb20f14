#include "streaming/tile_files.hpp"

#include <stb_perlin.h>

#include <cmath>
#include <fstream>
#include <iterator>
#include <numbers>
#include <random>
#include <stdexcept>
#include <string>
#include <system_error>
#include <takt/parallel_for.hpp>

#include "graphics/png.hpp"

namespace crowd {
namespace {

static_assert(picture_height % tile_side == 0 && map_columns * tile_side > picture_width);

/// Dark sea, and dark land in terraces. The map lies on a cylinder, so it has no seam.
Colour terrain_at(int level, int x, int y) {
  constexpr float pixels_per_unit = 300;
  constexpr float radius = map_columns * tile_side / (2 * std::numbers::pi_v<float>);
  const float angle = static_cast<float>(x) / radius;
  const float height = stb_perlin_fbm_noise3(
      std::cos(angle) * radius / pixels_per_unit, std::sin(angle) * radius / pixels_per_unit,
      static_cast<float>(y + level * 10 * picture_height) / pixels_per_unit, 2, 0.5F, 4);
  const float terrace = std::floor(height * 8);  // The noise stays within 2 of 0.
  if (terrace < 0) return {8 + terrace / 2, 17 + terrace, 40 + terrace * 2};
  return {18 + terrace * 4 + static_cast<float>(level) * 20, 32 + terrace * 4, 34 + terrace * 2};
}

Image draw_tile(TileId id) {
  Image tile{tile_side, tile_side};
  for (int y = 0; y < tile_side; ++y) {
    for (int x = 0; x < tile_side; ++x)
      tile.blend(x, y, terrain_at(id.level, id.column * tile_side + x, id.row * tile_side + y));
  }
  return tile;
}

}  // namespace

TileFiles::Folder::Folder() {
  std::random_device random;
  do {
    path = std::filesystem::temp_directory_path() / ("takt-demo-" + std::to_string(random()));
  } while (!std::filesystem::create_directory(path));
}

TileFiles::Folder::~Folder() {
  std::error_code ignored;
  std::filesystem::remove_all(path, ignored);
}

TileFiles::TileFiles(takt::Scheduler& scheduler) {
  constexpr int per_level = map_columns * map_rows;
  takt::parallel_for(scheduler, {.name = "make maps"}, level_count * per_level,
                     [this](std::size_t item) {
                       const auto i = static_cast<int>(item);
                       const TileId tile{i / per_level, i % per_level / map_rows, i % map_rows};
                       save_png(draw_tile(tile), path_of(tile).string());
                     });
}

std::vector<std::uint8_t> TileFiles::read(TileId tile) const {
  std::ifstream file{path_of(tile), std::ios::binary};
  if (!file) throw std::runtime_error("cannot read " + path_of(tile).string());
  return {std::istreambuf_iterator<char>{file}, {}};
}

std::filesystem::path TileFiles::path_of(TileId tile) const {
  return folder_.path / (std::to_string(tile.level) + '-' + std::to_string(tile.column) + '-' +
                         std::to_string(tile.row) + ".png");
}

}  // namespace crowd
