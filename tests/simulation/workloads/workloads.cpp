#include "workloads/workloads.hpp"

#include <array>

namespace takt::simulation {

std::span<const Workload> all_workloads() noexcept {
  static constexpr std::array workloads{
      Workload{"fork-join", 256, &fork_join},
      Workload{"spawn-from-game", 256, &spawn_from_game},
      Workload{"spawn-from-workers", 256, &spawn_from_workers},
      Workload{"nested-waits", 256, &nested_waits},
      Workload{"events", 256, &events},
      Workload{"wavefront", 0, &wavefront},
      Workload{"wavefront-graph", 0, &wavefront_graph},
      Workload{"short-loops", 16, &short_loops},
      Workload{"engine", 0, &engine},
      Workload{"carried-systems", 16, &carried_systems},
      Workload{"jolt-pattern", 16, &jolt_pattern},
      Workload{"urgent-stream", 256, &urgent_stream},
      Workload{"loop-reach", 0, &loop_reach},
      Workload{"graph-loop-reach", 0, &graph_loop_reach},
      Workload{"frame-start", 0, &frame_start},
      Workload{"preempted-searcher", 0, &preempted_searcher},
      Workload{"sparse-tasks", 0, &sparse_tasks},
      Workload{"mostly-idle", 0, &mostly_idle},
      Workload{"shared-counter", 64, &shared_counter},
  };
  return workloads;
}

}  // namespace takt::simulation
