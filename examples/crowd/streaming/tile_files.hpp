#pragma once

#include <cstdint>
#include <filesystem>
#include <takt/scheduler.hpp>
#include <vector>

#include "graphics/painter.hpp"

namespace crowd {

/// A tile is decoded in one go, so a larger one keeps a worker from the frame for longer.
inline constexpr int tile_side = 80;
inline constexpr int map_rows = picture_height / tile_side;
/// A map is wider than the picture, and its east edge joins its west edge.
inline constexpr int map_columns = 24;
inline constexpr int level_count = 2;

/// Which tile, of which level's map.
struct TileId {
  int level = 0;
  int column = 0;
  int row = 0;
};

/// A game's assets in small: a temporary folder with a PNG file for each tile.
class TileFiles {
 public:
  /// Makes up the maps, and writes them out.
  explicit TileFiles(takt::Scheduler& scheduler);

  /// Gives a tile's PNG. Any threads may call it at once.
  [[nodiscard]] std::vector<std::uint8_t> read(TileId tile) const;

 private:
  /// A new folder, which is removed with all that is in it.
  struct Folder {
    Folder();
    ~Folder();
    Folder(const Folder&) = delete;
    Folder& operator=(const Folder&) = delete;

    std::filesystem::path path;
  };

  [[nodiscard]] std::filesystem::path path_of(TileId tile) const;

  Folder folder_;
};

}  // namespace crowd
