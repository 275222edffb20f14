#pragma once

#include <array>
#include <cstddef>
#include <takt/takt.hpp>

#include "graphics/image.hpp"
#include "streaming/tile_files.hpp"

namespace crowd {

/// Loads a map's tiles ahead of a camera that travels east, and changes level now and then. Call it
/// from the Game thread.
class Streamer {
 public:
  /// What the camera sees is drawn into `backdrop`, which belongs to `render`.
  Streamer(takt::Scheduler& scheduler, takt::NamedThread& render, Image& backdrop);
  /// Cancels the loads, and waits for those in flight.
  ~Streamer();

  /// Moves the camera on by one frame. Throws what a failed load threw.
  void update();
  /// Waits for the loads, and gives how many tiles have reached Render in all.
  std::size_t finish();
  [[nodiscard]] int levels_entered() const { return levels_entered_; }

  /// This lets its members be coroutines.
  [[nodiscard]] takt::Scheduler& scheduler() const { return scheduler_; }

 private:
  /// The loads of one column of tiles.
  struct Column {
    bool is_wanted = false;
    std::array<takt::Task<>, map_rows> loads;
  };

  void enter_next_level();
  void update_column(int index);
  takt::Task<> load(TileId tile);
  void draw_view(int camera);

  takt::Scheduler& scheduler_;
  takt::NamedThread& render_;
  TileFiles files_{scheduler_};

  // Game's.
  int frame_ = 0;
  int camera_ = 0;  // the picture's west edge on the map, in pixels
  int levels_entered_ = 0;
  std::array<Column, map_columns> columns_;

  // Render's.
  Image map_{map_columns * tile_side, picture_height};
  Image& backdrop_;
  std::size_t delivered_ = 0;

  // Last, so that their tasks end before the rest goes.
  takt::Pipe disk_{scheduler_, {.width = 2, .name = "disk", .order = takt::PipeOrder::priority}};
  takt::TaskGroup level_{scheduler_};
};

}  // namespace crowd
