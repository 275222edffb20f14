#pragma once

#include <array>
#include <chrono>
#include <cstddef>
#include <takt/takt.hpp>

#include "graphics/image.hpp"
#include "graphics/painter.hpp"
#include "graphics/screen.hpp"
#include "simulation/simulation.hpp"

namespace crowd {

inline constexpr std::chrono::microseconds frame_budget{16'667};

/// The frame pipeline. While Game simulates a frame, Render draws the one before, and RHI presents
/// the one before that. Call it from the Game thread.
class Game {
 public:
  /// Starts the Render and RHI threads.
  Game(takt::Scheduler& scheduler, std::size_t entities);

  /// Simulates a frame, and hands it to Render.
  void run_frame();
  /// Waits until the last frame is on the screen.
  void flush();

  [[nodiscard]] const World& world() const { return simulation_.world(); }
  [[nodiscard]] const Screen& screen() const { return screen_; }
  [[nodiscard]] takt::NamedThread& render() { return render_; }
  /// Only for tasks on Render.
  [[nodiscard]] Image& backdrop() { return painter_.backdrop(); }

 private:
  void draw(const World& snapshot);

  takt::Scheduler& scheduler_;

  // Game's. It fills one snapshot while Render reads the other.
  Simulation simulation_;
  std::array<World, 2> snapshots_;
  takt::Task<> drawn_;

  // Render's. It fills one picture while RHI reads the other.
  Painter painter_;
  std::array<Image, 2> pictures_{Image{picture_width, picture_height},
                                 Image{picture_width, picture_height}};
  takt::Task<> presented_;

  // RHI's.
  Screen screen_;

  // Last, so that the threads stop before their data goes, and Render before the RHI that it feeds.
  takt::NamedThread rhi_{scheduler_, "RHI"};
  takt::NamedThread render_{scheduler_, "Render"};
};

}  // namespace crowd
