// What is built on nodes and groups: pipes, graphs, coroutines and timers.

#include <array>
#include <chrono>

#include "scheduler.hpp"

namespace takt::model::flow {
namespace {

MODEL(flow, a_pipe_runs_one_task_at_a_time_in_order, 200) {
  Scheduler scheduler{with_workers(choose(3))};
  repeat([&] {
    int runs = 0;
    Pipe pipe{scheduler};
    pipe.post([&] { expect(runs++ == 0); });
    dawdle();
    const Task<> second = pipe.launch([&] { expect(runs++ == 1); });
    pipe.post([&] { expect(runs++ == 2); });
    if (maybe()) second.wait();
  });
}

MODEL(flow, a_waiter_hears_of_its_task_entering_a_pipe, 200) {
  Scheduler scheduler{without_standby(1)};
  repeat([&] {
    Pipe pipe{scheduler};
    const Event event{scheduler};
    const Task<> task = pipe.launch(after(event), [] {});
    const BusyWorker worker{scheduler, [&] { event.trigger(); }};
    dawdle();
    expect(task.wait() == Status::done);
  });
}

MODEL(flow, a_graph_can_be_launched_again_once_it_has_ended, 150) {
  Scheduler scheduler{with_workers(1 + choose(2))};
  std::array<int, 3> runs{};
  Graph graph{scheduler};
  const Graph::Node last =
      graph.add({}, [&] { expect(++runs[2] == runs[0] && runs[0] == runs[1]); });
  graph.connect(graph.add({}, [&] { ++runs[0]; }), last);
  graph.connect(graph.add({}, [&] { ++runs[1]; }), last);
  repeat([&] { expect(graph.launch().wait() == Status::done); });
  expect(runs[2] == rounds);
}

Task<int> twice(Scheduler& scheduler) {
  const Task<int> half = scheduler.launch([] { return 21; });
  co_return 2 * co_await half;
}

MODEL(flow, a_coroutine_resumes_once, 150) {
  Scheduler scheduler{with_workers(1 + choose(2))};
  repeat([&] { expect(twice(scheduler).get() == 42); });
}

MODEL(flow, a_timer_wakes_whoever_serves_it, 150) {
  Scheduler scheduler{with_workers(choose(2))};
  repeat([&] {
    expect(delay(scheduler, std::chrono::microseconds{choose(50)}).wait() == Status::done);
  });
}

MODEL(flow, with_no_workers_a_timer_wakes_a_thread_that_is_new, 300) {
  Scheduler scheduler{with_workers(0)};
  const Event event{scheduler};
  // The next timer then needs no slab, whose mutex would order the two threads.
  delay(scheduler, std::chrono::nanoseconds{1}).wait();
  const Thread waiter{[&] { expect(event.wait() == Status::done); }};
  dawdle(16);
  scheduler.post(after(delay(scheduler, std::chrono::milliseconds{1})), [&] { event.trigger(); });
}

}  // namespace
}  // namespace takt::model::flow
