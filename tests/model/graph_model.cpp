// A node's edges, claims, handles and waiters.

#include <memory>
#include <optional>

#include "scheduler.hpp"
#include "task/reader_count.hpp"

namespace takt::model::graph {
namespace {

MODEL(graph, a_successor_added_during_completion_runs_once, 300) {
  Scheduler scheduler{with_workers(1 + choose(2))};
  repeat([&] {
    int left = 0;
    int right = 0;
    Latch ran;
    {
      const Task<> first = scheduler.launch([&] { ++left; });
      const Task<> second = scheduler.launch([&] { ++right; });
      dawdle();
      scheduler.post(after(first, second), [&] {
        expect(left == 1 && right == 1);
        ran.count_down();
      });
    }
    ran.wait();
  });
}

MODEL(graph, a_waiter_and_a_thief_never_both_run_a_task, 300) {
  Scheduler scheduler{with_workers(1 + choose(2))};
  repeat([&] {
    int runs = 0;
    const auto task = scheduler.launch([&] { return std::make_unique<int>(++runs); });
    if (maybe()) scheduler.post([task] { expect(*task.get() == 1); });
    expect(*task.get() == 1 && runs == 1);
  });
}

MODEL(graph, the_last_reader_of_a_result_comes_after_the_others, 500) {
  detail::ReaderCount readers;
  readers.add();
  int result = 1;
  const auto read = [&] {
    expect(result == 1);
    if (maybe()) {
      if (readers.take_or_drop()) result = 0;
    } else {
      readers.take() ? static_cast<void>(result = 0) : readers.drop();
    }
  };
  const Thread other{read};
  read();
}

MODEL(graph, a_cancelled_task_cancels_its_dependants_or_has_run, 300) {
  Scheduler scheduler{with_workers(1 + choose(2))};
  repeat([&] {
    int runs = 0;
    Task<> first = scheduler.launch([] {});
    const Task<> second =
        scheduler.launch(after(first), [&runs, owned = std::make_unique<int>()] { ++runs; });
    scheduler.post([victim = maybe() ? first : second] { victim.cancel(); });
    first = {};
    dawdle();
    const Status status = scheduler.launch(after(second), [&] { ++runs; }).wait();
    expect(runs == (status == Status::done ? 2 : 0));
  });
}

MODEL(graph, a_failure_reaches_a_dependant_added_meanwhile, 150) {
  Scheduler scheduler{with_workers(1)};
  repeat([&] {
    Task<> first = scheduler.launch([] { throw 1; });
    dawdle();
    const Task<> second = scheduler.launch(after(first), [] { expect(false); });
    first = {};
    expect(second.wait() == Status::failed);
  });
}

MODEL(graph, a_waiter_hears_of_a_prerequisite_becoming_ready, 300) {
  Scheduler scheduler{without_standby(1)};
  repeat([&] {
    const Event event{scheduler};
    int runs = 0;
    const Task<> goal =
        scheduler.launch(after(scheduler.launch(after(event), [&] { ++runs; })), [&] { ++runs; });
    const BusyWorker worker{scheduler, [&] {
                              dawdle();
                              event.trigger();
                            }};
    expect(goal.wait() == Status::done && runs == 2);
  });
}

MODEL(graph, a_task_ends_after_its_children, 200) {
  Scheduler scheduler{with_workers(1 + choose(2))};
  repeat([&] {
    int runs = 0;
    const Task<> parent =
        scheduler.launch([&] { this_task::complete_after(scheduler.launch([&] { ++runs; })); });
    dawdle();
    expect(parent.wait() == Status::done && runs == 1);
  });
}

MODEL(graph, when_any_has_one_winner, 150) {
  Scheduler scheduler{with_workers(2)};
  repeat([&] {
    const std::array tasks{scheduler.launch([] {}), scheduler.launch([] {})};
    expect(tasks[when_any(scheduler, tasks[0], tasks[1]).get()].status() == Status::done);
  });
}

MODEL(graph, a_group_ends_with_its_last_part, 200) {
  Scheduler scheduler{with_workers(1 + choose(2))};
  repeat([&] {
    std::array<int, 3> runs{};
    TaskGroup parts{scheduler};
    parts.post([&] {
      ++runs[0];
      parts.post([&] { ++runs[1]; });
    });
    static_cast<void>(parts.launch([&] { ++runs[2]; }));
    expect(parts.wait() == Status::done && runs == std::array{1, 1, 1});
  });
}

MODEL(graph, a_waiter_finds_the_raw_jobs_that_a_worker_took_at_once, 100) {
  Scheduler scheduler{without_standby(1)};
  TaskGroup parts{scheduler};
  // Whichever thread takes the first job, the other must run all the rest.
  constexpr int others = 16;
  Latch rest{others};
  parts.post([&] { rest.wait(); });
  for (int part = 0; part < others; ++part) parts.post([&] { rest.count_down(); });
  expect(parts.wait() == Status::done);
}

MODEL(graph, a_waiter_hears_of_its_group_falling_idle, 200) {
  Scheduler scheduler{with_workers(1)};
  repeat([&] {
    TaskGroup parts{scheduler};
    Latch started;
    parts.post([&] {
      started.count_down();
      dawdle();
    });
    started.wait();
    expect(parts.wait() == Status::done);
  });
}

MODEL(graph, a_waiter_hears_of_a_part_added_to_its_group, 300) {
  Scheduler scheduler{without_standby(1)};
  repeat([&] {
    TaskGroup parts{scheduler};
    const Event event{scheduler};
    parts.post(after(event), [] {});
    const BusyWorker worker{scheduler, [&] {
                              dawdle();
                              const auto trigger = [&] { event.trigger(); };
                              maybe() ? parts.post(trigger)
                                      : static_cast<void>(parts.launch(trigger));
                            }};
    expect(parts.wait() == Status::done);
  });
}

// The third job is counted by cancelling the first one's deferred decrement, so the group's count
// does not change, and only the deque shows that job.
MODEL(graph, a_waiter_hears_of_a_raw_job_that_used_a_deferred_decrement, 300) {
  Scheduler scheduler{without_standby(1)};
  repeat([&] {
    Latch started;
    Latch ran;
    TaskGroup parts{scheduler};
    parts.post([&] {
      parts.post([&] {
        started.count_down();
        dawdle();
        parts.post([&] { ran.count_down(); });
        ran.wait();
      });
    });
    started.wait();
    expect(parts.wait() == Status::done);
  });
}

MODEL(graph, a_group_may_be_destroyed_before_a_post_to_it_has_returned, 300) {
  Scheduler scheduler{with_workers(2)};
  repeat([&] {
    Latch started;
    int runs = 0;
    auto parts = std::make_unique<TaskGroup>(scheduler);
    scheduler.post([&started, &runs, &group = *parts] {
      group.post([&] {
        started.count_down();
        dawdle();
        ++runs;
      });
    });
    started.wait();
    parts.reset();
    expect(runs == 1);
  });
}

MODEL(graph, a_group_waits_for_a_child_of_another_scheduler, 300) {
  Scheduler other{with_workers(0)};
  Scheduler scheduler{with_workers(1)};
  const Task<> child = other.launch([] {});
  child.wait();
  repeat([&] {
    TaskGroup parts{scheduler};
    Latch started;
    parts.post([&] {
      started.count_down();
      this_task::complete_after(child);
    });
    started.wait();
    expect(parts.wait() == Status::done);
  });
}

}  // namespace
}  // namespace takt::model::graph
