#pragma once

#include <array>
#include <cstddef>
#include <takt/takt.hpp>

#include "graphics/image.hpp"
#include "streaming/tile_archive.hpp"

namespace crowd {

/// Loads the map's tiles in the background, round and round, as a game would while its player
/// travels. Call it from the Game thread.
class Streamer {
 public:
  /// Tiles are pasted into `backdrop`, which belongs to `render`.
  Streamer(takt::Scheduler& scheduler, takt::NamedThread& render, Image& backdrop);
  /// Waits for the loads in flight.
  ~Streamer();

  /// Starts a new load in place of each that has ended. Throws what a failed one threw.
  void update();
  /// Waits for the loads in flight, and gives how many tiles have reached Render in all.
  std::size_t finish();

 private:
  /// More loads in flight fill more idle time, and hold more memory.
  static constexpr std::size_t loads_in_flight = 16;

  takt::Task<> load(takt::Scheduler& scheduler, TileArchive::Entry entry);

  takt::Scheduler& scheduler_;
  takt::NamedThread& render_;

  // Game's.
  std::array<takt::Task<>, loads_in_flight> loads_;
  std::size_t started_ = 0;

  // Render's.
  Image& backdrop_;
  std::size_t delivered_ = 0;

  // The pipe runs one task at a time, so the archive needs no lock, and no worker waits for one.
  TileArchive archive_{scheduler_};
  takt::Pipe disk_{scheduler_};
};

}  // namespace crowd
