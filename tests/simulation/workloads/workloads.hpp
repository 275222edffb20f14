#pragma once

#include "workload.hpp"

namespace takt::simulation {

/// Long enough for every worker to have fallen idle.
inline constexpr Time serial_gap = 30us;

// tasks.cpp

/// A tree of joins.
Program fork_join(const Stage& stage);
/// Game posts every task to a group, and waits for it.
Program spawn_from_game(const Stage& stage);
/// One task for each core posts its share to that group.
Program spawn_from_workers(const Stage& stage);
/// A tree in which each task launches one half, does the other, and waits.
Program nested_waits(const Stage& stage);
/// Like `spawn_from_workers`, where each task makes an event and triggers it.
Program events(const Stage& stage);
/// Game launches a square of tasks, each after two neighbours, while the earlier ones run.
Program wavefront(const Stage& stage);
/// The same square, built once as a graph.
Program wavefront_graph(const Stage& stage);
/// Game keeps posting high-priority tasks among normal ones that ask whether to yield.
Program urgent_stream(const Stage& stage);
/// Game launches two tasks, does one itself and waits, again and again.
Program sparse_tasks(const Stage& stage);
/// Game works, and three workers each run a chain of tasks that post each other. All other workers
/// are idle.
Program mostly_idle(const Stage& stage);
/// Like `spawn_from_workers`, with a fault for the simulation to find: all tasks share a counter.
Program shared_counter(const Stage& stage);

// frames.cpp

/// Ten loops, with 30 µs of serial work before each.
Program short_loops(const Stage& stage);
/// A graph of twelve loops that can all be carried.
Program carried_systems(const Stage& stage);
/// The benchmark's engine frame, launched anew each time. Its size is fixed.
Program engine(const Stage& stage);

// latency.cpp. Their result is how long work takes to reach a thread.

/// One loop with an item for each core.
Program loop_reach(const Stage& stage);
/// The same loop as a node of a graph.
Program graph_loop_reach(const Stage& stage);
/// A task that is posted early in a frame, while most workers are still being woken.
Program frame_start(const Stage& stage);
/// A task that is posted just after the searching worker has lost its core for 1 ms.
Program preempted_searcher(const Stage& stage);

// jolt.cpp

/// A physics step of eight phases, whose jobs go through the Jolt adapter's queueing code.
Program jolt_pattern(const Stage& stage);

}  // namespace takt::simulation
