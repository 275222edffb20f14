#pragma once

/// @file
/// Every workload that needs no other library. A workload owns its data, its timing and the check
/// of its result. A contestant supplies only the scheduling, as a callable.

// IWYU pragma: begin_exports
#include "harness/contest.hpp"
#include "workloads/algorithms.hpp"
#include "workloads/audio.hpp"
#include "workloads/commands.hpp"
#include "workloads/engine.hpp"
#include "workloads/frames.hpp"
#include "workloads/graphs.hpp"
#include "workloads/in_task.hpp"
#include "workloads/latency.hpp"
#include "workloads/loops.hpp"
#include "workloads/recursion.hpp"
#include "workloads/surprises.hpp"
#include "workloads/systems.hpp"
#include "workloads/tasks.hpp"
// IWYU pragma: end_exports
