// Jolt Physics on takt's workers.

#include <takt/adapters/jolt.hpp>

// After the adapter, which brings <Jolt/Jolt.h>.
#include <Jolt/Core/JobSystemSingleThreaded.h>

#include <cstdio>

#include "jolt_scene.hpp"

int main() {
  const jolt_scene::Library jolt;  // Registers Jolt's allocator and types.
  jolt_scene::Scene scene{jolt_scene::Layout::pyramid, 8};
  jolt_scene::Scene twin{jolt_scene::Layout::pyramid, 8};

  takt::Scheduler scheduler;
  takt::JoltJobSystem jobs{scheduler};
  for (int frame = 0; frame < 60; ++frame) {
    scene.step(jobs);  // physics.Update(1.0F / 60, 1, &scratch, &jobs)
  }

  JPH::JobSystemSingleThreaded serial{2048};
  for (int frame = 0; frame < 60; ++frame) twin.step(serial);
  const bool same = scene.state() == twin.state();
  std::printf("the same bits as on one thread: %s\n", same ? "yes" : "no");
  return same ? 0 : 1;
}
