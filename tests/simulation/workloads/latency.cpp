#include <memory>

#include "core/runtime.hpp"
#include "machine/threads.hpp"
#include "workloads/workloads.hpp"

namespace takt::simulation {
namespace {

// So long that no thread comes back for a second item.
void arrive_and_stay() {
  note_arrival();
  work(200us);
}

// Game stays busy, so only a worker can start the task.
void post_and_carry_on(const Stage& stage, Time busy) {
  stage.scheduler.post(note_arrival);
  work(busy);
}

}  // namespace

Program loop_reach(const Stage& stage) {
  const auto run_frame = [&stage] {
    work_serially(serial_gap);
    parallel_for(stage.scheduler, stage.cores, [](std::size_t) { arrive_and_stay(); });
  };
  return {run_frame, stage.cores};
}

Program graph_loop_reach(const Stage& stage) {
  const auto graph = std::make_shared<Graph>(stage.scheduler);
  graph->add_for(stage.cores, [](Chunk chunk) {
    for (; chunk.begin != chunk.end; ++chunk.begin) arrive_and_stay();
  });
  const auto run_frame = [graph] {
    work_serially(serial_gap);
    graph->launch().wait();
  };
  return {run_frame, stage.cores};
}

Program frame_start(const Stage& stage) {
  const auto run_frame = [&stage] {
    work_serially(300us);  // all workers fall asleep
    const Frame frame{stage.scheduler, {.budget = 16ms}};
    work_serially(processor.costs.wake_latency + serial_gap);
    post_and_carry_on(stage, 300us);
  };
  return {.run_frame = run_frame, .tasks = 1, .opens_frames = true};
}

Program preempted_searcher(const Stage& stage) {
  constexpr Time absence = 1ms;
  const auto run_frame = [&stage, absence] {
    work_serially(serial_gap);
    detail::Runtime& runtime = detail::Access::impl(stage.scheduler);
    runtime.contexts().for_each([absence](detail::Context& thread) {
      if (thread.worker.is_searcher()) preempt(ThreadId{thread.identity.os_id.load()}, absence);
    });
    work_serially(1us);
    post_and_carry_on(stage, absence + serial_gap);
  };
  return {run_frame, 1};
}

}  // namespace takt::simulation
