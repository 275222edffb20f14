#pragma once

#include <functional>
#include <optional>
#include <takt/takt.hpp>

#include "workloads/all.hpp"

namespace bench {

/// Whether stages have a recorder. An executable sets it before the contest, if at all.
inline bool is_recording = false;

/// takt as a game sets it up: the calling thread is Game, and the other threads are workers.
struct Stage {
  explicit Stage(const Run& run, std::pmr::memory_resource* memory = nullptr)
      : scheduler{{.workers = run.threads - 1, .memory = memory}} {
    game.attach();
    if (is_recording) recorder.emplace(scheduler);
  }

  takt::Scheduler scheduler;
  takt::NamedThread game{scheduler, "Game"};
  std::optional<takt::Recorder> recorder;
};

/// An entry's body that calls `body(run, scheduler)`.
auto on_stage(auto body) {
  return [body](const Run& run) {
    Stage stage{run};
    return body(run, stage.scheduler);
  };
}

/// An entry's body that gives `workload` a `part` whose first parameter is the scheduler.
auto on_stage(auto workload, auto part) {
  return on_stage([=](const Run& run, takt::Scheduler& scheduler) {
    return workload(run, std::bind_front(part, std::ref(scheduler)));
  });
}

void add_task_entries(Entries& entries);
void add_c_entries(Entries& entries);
void add_frame_entries(Entries& entries);
void add_game_entries(Entries& entries);
void add_audio_entries(Entries& entries);
void add_streaming_entries(Entries& entries);

}  // namespace bench
