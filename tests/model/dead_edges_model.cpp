// Sweeps of a prerequisite's list, against everything else that touches the list.

#include <array>

#include "core/entry_scope.hpp"
#include "core/runtime.hpp"
#include "dependency/complete.hpp"
#include "scheduler.hpp"

namespace takt::model::dead_edges {
namespace {

void sweep(Scheduler& scheduler) {
  const detail::EntryScope entry{detail::Access::impl(scheduler).context()};
  detail::trim_dead_edges(*detail::this_thread.present);
}

MODEL(dead_edges, a_sweep_may_race_with_new_dependants_and_the_end_of_an_event, 1'500) {
  Scheduler scheduler{with_workers(0)};
  const Event quit{scheduler};
  const Event other{scheduler};
  const std::array dead{when_all(scheduler, quit), when_all(scheduler, quit, other)};
  const Task<> live = when_all(scheduler, quit);
  const Task<> racing = when_any(scheduler, other, quit);
  const Task<> newest = when_all(scheduler, quit);
  for (const Task<>& task : dead) task.cancel();
  const bool triggers = maybe();
  Task<> late;
  {
    const Thread sweeper{[&] {
      sweep(scheduler);
      sweep(scheduler);
    }};
    const Thread rival{[&] {
      dawdle();
      maybe() ? other.trigger() : racing.cancel();
      late = when_all(scheduler, quit);
    }};
    dawdle();
    dawdle();
    triggers ? quit.trigger() : quit.cancel();
  }
  for (const Task<>& task : {live, newest, late})
    expect(task.status() == (triggers ? Status::done : Status::cancelled));
}

MODEL(dead_edges, a_bridge_may_be_cancelled_as_its_task_ends, 1'000) {
  Scheduler first{with_workers(0)};
  Scheduler second{with_workers(0)};
  const Event quit{first};
  const Event work{second};
  const Thread quitter{[&] {
    dawdle();
    dawdle();
    maybe() ? quit.trigger() : quit.cancel();
  }};
  const Thread worker{[&] {
    dawdle();
    work.trigger();
  }};
  expect(when_any(second, work, quit).wait() == Status::done);
}

MODEL(dead_edges, a_sweep_may_race_with_a_running_task_that_loses_its_last_handle, 3'000) {
  Scheduler scheduler{with_workers(1)};
  Latch started;
  Latch may_end;
  Latch ended;
  Task<> running = scheduler.launch([&] {
    started.count_down();
    may_end.wait();
  });
  started.wait();
  scheduler.post(after(running), [&] { ended.count_down(); });
  for (int count = 0; count < 3; ++count) when_all(scheduler, running).cancel();
  const Thread dropper{[&] {
    dawdle();
    running = {};
    may_end.count_down();
  }};
  sweep(scheduler);
  ended.wait();
}

}  // namespace
}  // namespace takt::model::dead_edges
