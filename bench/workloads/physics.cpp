#include "workloads/physics.hpp"

#include <Jolt/Core/JobSystemSingleThreaded.h>
#include <Jolt/Physics/PhysicsSettings.h>

#include "harness/timing.hpp"

namespace bench {

Measures physics(const Run& run, JPH::JobSystem& jobs) {
  const int steps = run.smoke ? 5 : 40;
  const auto side = static_cast<int>(run.size_or(10, 4));
  jolt_scene::Scene scene{jolt_scene::Layout::pyramid, side};
  Measures measures = time_steps(steps, [&] { check(scene.step(jobs), "room for the contacts"); });

  jolt_scene::Scene reference{jolt_scene::Layout::pyramid, side};
  JPH::JobSystemSingleThreaded serial_jobs{JPH::cMaxPhysicsJobs};
  for (int step = 0; step < steps; ++step) reference.step(serial_jobs);
  check(scene.state() == reference.state(), "the same bits as on one thread");
  return measures;
}

}  // namespace bench
