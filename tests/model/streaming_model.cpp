// Changes of priority, cancellation through a coroutine, promises and blocking threads.

#include <array>
#include <memory>
#include <optional>
#include <utility>

#include "core/entry_scope.hpp"
#include "core/runtime.hpp"
#include "dependency/complete.hpp"
#include "scheduler.hpp"

namespace takt::model::streaming {
namespace {

MODEL(streaming, a_task_runs_once_however_its_priority_changes, 600) {
  Scheduler scheduler{without_standby(1)};
  Pipe pipe{scheduler, {.order = maybe() ? PipeOrder::priority : PipeOrder::fifo}};
  Executor& executor = maybe() ? static_cast<Executor&>(scheduler) : pipe;
  const Event go{scheduler};
  Latch ran;
  const Task<> task = executor.launch(any_priority(), after(go), [&] { ran.count_down(); });
  const Thread other{[&] {
    go.trigger();
    task.set_priority(any_priority().priority);
  }};
  for (int count = 0; count < 3; ++count) task.set_priority(any_priority().priority);
  if (maybe()) ran.wait();
  expect(task.wait() == Status::done);
}

MODEL(streaming, a_hurried_command_runs_once, 600) {
  Scheduler scheduler{with_workers(0)};
  NamedThread game{scheduler, "Game"};
  game.attach();
  int runs = 0;
  const Event go{scheduler};
  const Task<> task = game.launch(any_priority(), after(go), [&] {
    ++runs;
    this_task::complete_after(when_all(scheduler));
  });
  const Thread other{[&] {
    task.set_priority(any_priority().priority);
    go.trigger();
  }};
  dawdle(choose(4));
  task.set_priority(any_priority().priority);
  expect(task.wait() == Status::done && runs == 1);
}

Task<> fill_own_buffer(Scheduler& scheduler) {
  const auto buffer = std::make_unique<int>();
  const auto write = [&buffer] { ++*buffer; };
  const Task<> first = scheduler.launch(write);
  co_await scheduler.launch(after(first), write);
  co_await when_all(scheduler, scheduler.launch(write), delay(scheduler, {}));
}

Task<> await_writer(Scheduler& scheduler, Latch& started) {
  const auto buffer = std::make_unique<int>();
  const auto write = [&] {
    started.count_down();
    ++*buffer;
  };
  co_await scheduler.launch(write);
}

MODEL(streaming, a_frame_that_is_destroyed_as_its_task_ends_sees_what_that_wrote, 150) {
  Scheduler scheduler{with_workers(1)};
  repeat([&] {
    Latch started;
    const Task<> load = await_writer(scheduler, started);
    started.wait();
    load.cancel();
    load.wait();
  });
}

MODEL(streaming, a_cancelled_coroutine_outlives_the_tasks_that_use_its_frame, 200) {
  Scheduler scheduler{with_workers(1 + choose(2))};
  repeat([&] {
    const Task<> load = fill_own_buffer(scheduler);
    dawdle(choose(8));
    if (maybe()) load.set_priority(any_priority().priority);
    load.cancel();
    expect(load.wait() != Status::pending);
  });
}

Task<> await_later(Scheduler& scheduler, const Promise<>& promise) {
  co_await resume_on(scheduler);
  co_await promise.task();
}

MODEL(streaming, a_cancellation_reaches_an_await_that_is_just_beginning, 200) {
  Scheduler scheduler{with_workers(1)};
  repeat([&] {
    const Promise<> promise{scheduler};
    const Task<> load = await_later(scheduler, promise);
    dawdle(choose(8));
    load.cancel();
    while (load.status() == Status::pending && !promise.cancel_requested()) yield();
    promise.set_value();
    expect(load.wait() == Status::cancelled);
  });
}

MODEL(streaming, a_failure_may_race_with_the_cancelling_of_its_dependant, 1'000) {
  Scheduler scheduler{with_workers(0)};
  const Event lasting{scheduler};
  const Event failing{scheduler};
  const Task<> dependant = when_all(scheduler, failing, lasting);
  const Thread other{[&] {
    dawdle();
    failing.cancel();
    if (maybe()) lasting.trigger();
  }};
  dawdle();
  dependant.cancel();
  expect(dependant.wait() == Status::cancelled);
}

MODEL(streaming, a_failure_may_race_with_a_sweep_and_the_cancelling_of_its_dependant, 2'000) {
  Scheduler scheduler{with_workers(0)};
  const Event failing{scheduler};
  const std::array dependants{when_all(scheduler, failing), when_all(scheduler, failing),
                              when_all(scheduler, failing)};
  dependants[0].cancel();
  const Thread sweeper{[&] {
    const detail::EntryScope entry{detail::Access::impl(scheduler).context()};
    dawdle();
    detail::trim_dead_edges(*detail::this_thread.present);
  }};
  const Thread other{[&] {
    dawdle(2);
    failing.cancel();
  }};
  dawdle();
  dependants[1].cancel();
  expect(dependants[2].wait() == Status::cancelled);
}

MODEL(streaming, a_promise_may_be_settled_or_dropped_as_the_scheduler_ends, 500) {
  std::optional<Scheduler> scheduler{std::in_place, with_workers(choose(2))};
  std::optional<Promise<int>> promise{std::in_place, *scheduler};
  const Task<int> task = promise->task();
  if (maybe()) scheduler->post(after(task), [] {});
  bool is_settled = false;
  const Thread outside{[&] {
    dawdle(choose(16));
    is_settled = maybe() && promise->set_value(7);
    promise.reset();
  }};
  scheduler.reset();
  outside.join();
  expect(is_settled ? task.get() == 7 : task.status() == Status::cancelled);
}

MODEL(streaming, a_blocking_thread_hears_of_each_task, 100) {
  Scheduler scheduler{with_workers(0)};
  repeat([&] { expect(launch_blocking(scheduler, [] { return 7; }).get() == 7); });
  if (maybe()) launch_blocking(scheduler, [] {});
}

}  // namespace
}  // namespace takt::model::streaming
