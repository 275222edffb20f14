#pragma once

// What the simulation runs. A workload is an ordinary takt program whose tasks call `work`.

#include <cstddef>
#include <functional>
#include <span>
#include <string_view>
#include <takt/takt.hpp>

#include "machine/costs.hpp"

namespace takt::simulation {

/// Takes that long on the calling thread's core, touches no memory, and counts as `tasks` tasks.
void work(Time time, std::size_t tasks = 1) noexcept;
/// The same, for a serial part of a frame. Its time is left out of the results.
void work_serially(Time time) noexcept;
/// Whoever calls this last in a frame decides the result's `reach`.
void note_arrival() noexcept;

/// What a workload is given, on the Game thread. The scheduler has a worker for each other core.
struct Stage {
  Scheduler& scheduler;
  std::size_t cores;
  Time task_time;
  std::size_t tasks_per_core;

  [[nodiscard]] std::size_t tasks() const noexcept { return cores * tasks_per_core; }
  /// Runs task number `index`. Tasks differ by up to a fifth, or all cores would move in step.
  void run_task(std::size_t index) const noexcept;
};

/// A workload that is ready to run.
struct Program {
  /// Called again and again.
  std::function<void()> run_frame;
  /// How many tasks each call must run, or 0 if that depends on how its loops are cut.
  std::size_t tasks = 0;
  /// The least time that its dependencies allow, such as that of its longest chain.
  Time span{};
  /// Otherwise all the calls are inside one `Frame`, so that the workers are ready throughout.
  bool opens_frames = false;
};

struct Workload {
  std::string_view name;
  /// A workload grows with the machine, as a game that is made for it would. With 0 it has a size
  /// of its own.
  std::size_t tasks_per_core;
  Program (*prepare)(const Stage&);
};

[[nodiscard]] std::span<const Workload> all_workloads() noexcept;

}  // namespace takt::simulation
