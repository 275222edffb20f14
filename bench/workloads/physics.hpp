#pragma once

#include "harness/contest.hpp"
#include "jolt_scene.hpp"

namespace bench {

/// Times the steps of a pyramid of boxes that a ball knocks over, on Jolt Physics, and compares the
/// result with that of Jolt's serial job system.
Measures physics(const Run& run, JPH::JobSystem& jobs);

}  // namespace bench
