// Jolt Physics on its own thread pool.

#include "workloads/physics.hpp"
// After Jolt's first header.
#include <Jolt/Core/JobSystemThreadPool.h>
#include <Jolt/Physics/PhysicsSettings.h>

int main(int argc, char** argv) {
  const jolt_scene::Library library;
  const auto on_pool = [](const bench::Run& run) {
    JPH::JobSystemThreadPool jobs{JPH::cMaxPhysicsJobs, JPH::cMaxPhysicsBarriers, run.threads - 1};
    return bench::physics(run, jobs);
  };
  return bench::contest(argc, argv, "Jolt", {{"jolt", on_pool}});
}
