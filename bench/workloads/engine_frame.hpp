#pragma once

/// @file
/// The systems of the engine workload, as data. The simulation of many cores runs them too.

#include <cstdint>
#include <string_view>
#include <vector>

namespace bench {

/// Where a system must run.
enum class Place : std::uint8_t { anywhere, render };

/// A system does its serial work, and then a loop whose items share `loop_us` evenly.
struct Description {
  const char* name;
  std::vector<std::string_view> after;
  std::uint64_t serial_us;
  std::int64_t loop_us = 0;
  std::int64_t items = 0;
  Place place = Place::anywhere;
};

inline Description on_render(Description description) {
  description.place = Place::render;
  return description;
}

/// Each system comes after its prerequisites.
inline std::vector<Description> describe_frame() {
  return {
      {"input", {}, 20},
      {"network-in", {"input"}, 120},
      {"timers", {"input"}, 10},
      {"streaming", {"input"}, 180},
      {"weather", {"timers"}, 40},
      {"player", {"input"}, 60},
      {"scripts", {"player", "network-in", "timers"}, 450},
      {"perception", {"network-in"}, 10, 300, 400},
      {"behaviour", {"perception", "scripts"}, 20, 250, 400},
      {"paths", {"behaviour"}, 15, 480, 12},
      {"steering", {"behaviour"}, 5, 120, 400},
      {"spawning", {"scripts"}, 35},
      {"animation", {"scripts"}, 20, 800, 160},
      {"broad-phase", {"steering", "spawning"}, 150},
      {"narrow-phase", {"broad-phase"}, 10, 500, 2000},
      {"islands", {"narrow-phase"}, 90},
      {"solver", {"islands"}, 30, 1170, 48},
      {"triggers", {"narrow-phase"}, 25},
      {"damage", {"triggers", "solver"}, 15},
      {"ragdolls", {"solver", "animation"}, 10, 160, 8},
      {"cloth", {"animation", "weather"}, 10, 360, 6},
      {"transforms", {"ragdolls"}, 10, 240, 20'000},
      {"camera", {"player", "solver"}, 15},
      {"particles", {"weather", "spawning"}, 10, 500, 50'000},
      {"audio", {"damage", "camera"}, 220},
      {"interface", {"damage"}, 280},
      {"network-out", {"damage", "paths", "transforms"}, 140},
      {"statistics", {"network-out", "audio"}, 10},
      {"skinning", {"transforms", "cloth"}, 10, 400, 160},
      {"culling", {"transforms", "camera"}, 10, 300, 20'000},
      {"shadow-culling", {"transforms", "camera"}, 10, 200, 4},
      {"lights", {"culling"}, 70},
      {"draw-sorting", {"culling", "streaming"}, 130},
      on_render({"uploads", {"streaming"}, 200}),
      on_render({"draw-sky", {"uploads", "weather", "camera"}, 30}),
      on_render({"draw-shadows", {"uploads", "shadow-culling", "skinning"}, 250}),
      on_render({"draw-scene", {"draw-sky", "draw-shadows", "draw-sorting", "lights"}, 400}),
      on_render({"draw-particles", {"draw-scene", "particles"}, 80}),
      on_render({"draw-interface", {"draw-particles", "interface"}, 60}),
      on_render({"present", {"draw-interface"}, 20}),
  };
}

}  // namespace bench
