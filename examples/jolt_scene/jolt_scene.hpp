#pragma once

// Jolt's other headers need this one first.
#include <Jolt/Jolt.h>

#include <Jolt/Core/JobSystem.h>

#include <cstdint>
#include <memory>
#include <vector>

namespace jolt_scene {

/// Sets Jolt up for as long as it lives. Make one before anything else of Jolt's.
class Library {
 public:
  Library();
  ~Library();
  Library(const Library&) = delete;
  Library& operator=(const Library&) = delete;
};

/// Each keeps different jobs of Jolt's busy.
enum class Layout : std::uint8_t {
  pyramid,  ///< A stack of boxes, hit by a ball: one large island of contacts.
  rain,     ///< Fast balls that need continuous collision detection: many small islands.
  chains,   ///< Swinging chains: constraints.
};

/// A physics world with a floor and moving bodies.
class Scene {
 public:
  /// `size` is the number of bodies along one side, so a scene has about its square, or a third of
  /// its cube for the pyramid. There is room for 8,192.
  Scene(Layout layout, int size);
  ~Scene();
  Scene(const Scene&) = delete;
  Scene& operator=(const Scene&) = delete;

  /// Advances by a sixtieth of a second. Gives false if Jolt ran out of room for contacts.
  bool step(JPH::JobSystem& jobs);

  /// The bits of every body's position, rotation and velocities.
  [[nodiscard]] std::vector<std::uint32_t> state() const;

 private:
  struct World;
  std::unique_ptr<World> world_;
};

}  // namespace jolt_scene
