#include <memory>
#include <optional>

#include "scheduler.hpp"

namespace takt::model::shutdown {
namespace {

MODEL(shutdown, a_task_launched_meanwhile_runs_or_is_cancelled, 750) {
  Scheduler scheduler{with_workers(choose(3))};
  NamedThread render{scheduler, "Render"};
  if (maybe()) render.start();
  Task<> task;
  int runs = 0;
  const Thread latecomer{[&] {
    dawdle();
    dawdle();
    const auto body = [&runs, owned = std::make_shared<int>()] { ++runs; };
    task = maybe() ? scheduler.launch(body) : render.launch(body);
  }};
  scheduler.shutdown({.cancel = maybe()});
  latecomer.join();
  expect(task.status() == (runs == 1 ? Status::done : Status::cancelled));
}

MODEL(shutdown, work_that_can_run_is_finished, 500) {
  Scheduler scheduler{with_workers(choose(3))};
  NamedThread game{scheduler, "Game"};
  NamedThread render{scheduler, "Render"};
  game.attach();
  render.start();
  const Event event{scheduler};
  const Task<> last = scheduler.launch(after(event), [] {});
  scheduler.post(
      [&] { render.post([&] { game.post([&] { scheduler.post([&] { event.trigger(); }); }); }); });
  scheduler.shutdown();
  expect(last.status() == Status::done);
}

MODEL(shutdown, a_handle_is_usable_while_its_scheduler_ends, 750) {
  std::optional<Scheduler> scheduler{std::in_place, with_workers(choose(2))};
  const Event event{*scheduler};
  const Task<> task = scheduler->launch(after(event), [] { return std::make_unique<int>(); });
  const Thread waiter{[task] { expect(task.wait() != Status::failed); }};
  const Thread trigger{[event] {
    dawdle();
    event.trigger();
  }};
  dawdle();
  scheduler.reset();
}

}  // namespace
}  // namespace takt::model::shutdown
