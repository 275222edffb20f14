// takt on loops, frames, and the workloads that measure latency.

#include <chrono>
#include <utility>
#ifdef TAKT_BENCH_PLACEMENT
#include <takt/placement.hpp>
#endif

#include "contestants/takt/stage.hpp"
#include "simulation/simulation.hpp"
#include "workloads/crowd.hpp"

namespace bench {
namespace {

using namespace std::chrono_literals;

// It is given no grain, since a user need not choose one.
Looper looper(takt::Scheduler& scheduler) {
  return {[&scheduler](const Loop& loop) -> Pass {
            return [&] {
              takt::parallel_for_chunks(scheduler, loop.size, [&](takt::Chunk chunk) {
                loop.run(chunk.begin, chunk.end);
              });
            };
          },
          [&scheduler](const Pass& body) {
            const takt::Frame frame{scheduler, {.budget = 16ms}};
            body();
          }};
}

Measures host_loops(const Run& run, LoopWorkload loops) {
  Stage stage{run};
  return loops(run, looper(stage.scheduler));
}

#ifdef TAKT_BENCH_PLACEMENT
Measures isolated(const Run& run, takt::Scheduler& scheduler) {
  takt::Placement placement{scheduler};
  // A smoke run must pass on one core too.
  check(placement.isolate().ok || run.smoke, "a core for Game, and another for the workers");
  return contended_frames(run, looper(scheduler));
}
#endif

Background background(takt::Scheduler& scheduler) {
  return {[&scheduler](std::function<void()> job) {
            scheduler.post({.priority = takt::Priority::background}, std::move(job));
          },
          takt::this_task::should_yield};
}

SubmitStamp submit(takt::Scheduler& scheduler, takt::Priority priority) {
  return [&scheduler, priority](Stamp& stamp) {
    scheduler.post({.priority = priority}, [&stamp] { stamp.mark(); });
  };
}

Measures stream(const Run& run, takt::Scheduler& scheduler) {
  return streaming_frames(run, looper(scheduler), background(scheduler));
}

Measures wake_in_frame(const Run& run, takt::Scheduler& scheduler) {
  return wake(run, submit(scheduler, takt::Priority::normal), looper(scheduler).in_frame);
}

Measures urgent_by_priority(const Run& run, takt::Scheduler& scheduler) {
  return urgent(run, submit(scheduler, takt::Priority::high), background(scheduler));
}

void run_errand(takt::Scheduler& scheduler, Errand& errand) {
  takt::TaskGroup others{scheduler};
  const takt::Task<> awaited = scheduler.launch([&] { errand.run_short(); });
  errand.await_start();
  for (int job = 0; job < errand.long_jobs(); ++job) others.post([&] { errand.run_long(); });
  awaited.wait();
  errand.wait_returned();
  others.wait();
}

Measures idle_with_render(const Run& run, takt::Scheduler& scheduler) {
  takt::NamedThread render{scheduler, "Render"};
  render.start();
  render.fence().wait();
  return idle(run, looper(scheduler));
}

// The example's own frame, which is a graph of loops.
Measures crowd_example(const Run& run, takt::Scheduler& scheduler) {
  crowd::Simulation simulation{scheduler, crowd_size(run)};
  return crowd_frames(simulation.world(),
                      [&] { looper(scheduler).in_frame([&] { simulation.step().wait(); }); });
}

}  // namespace

void add_frame_entries(Entries& entries) {
  add_loops(entries, "", host_loops);
  entries.insert(
      entries.end(),
      {
          {"contended/unpinned", [](const Run& run) { return host_loops(run, contended_frames); }},
          {"stream", on_stage(stream)},
          {"wake", on_stage(wake_in_frame)},
          {"urgent", on_stage(urgent_by_priority)},
          {"wait", on_stage(wait, run_errand)},
          {"crowd", on_stage(crowd_example)},
          {"idle", on_stage(idle_with_render)},
      });
#ifdef TAKT_BENCH_PLACEMENT
  entries.push_back({"contended/isolated", on_stage(isolated)});
#endif
}

}  // namespace bench
