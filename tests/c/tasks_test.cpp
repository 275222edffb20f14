// Tasks and events from C, and what becomes of their data.

#include <algorithm>
#include <array>
#include <latch>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#include "c/from_c.hpp"
#include "support/gate.hpp"

namespace takt::test {
namespace {

TAKT_SUITE(CTasks, FromC, 0, 8);
TAKT_SUITE(CTasksAlone, FromC, 0, 0);
TAKT_SUITE(CTasksOnWorkers, FromC, 1, 2);

TEST_P(CTasks, ATaskFollowsAllItsPrerequisites) {
  Tally tally;
  takt_event* event = nullptr;
  TAKT_EXPECT_OK(takt_event_create(pool, "go", &event));
  std::array<takt_task*, 5> before{};  // the fourth stays NULL, which is done
  for (std::size_t i = 0; i < 3; ++i)
    TAKT_EXPECT_OK(takt_launch(pool, nullptr, nullptr, 0, Tally::run, &tally, &before[i]));
  before[4] = takt_task_retain(takt_event_task(event));

  int seen = 0;
  auto look = [&] { seen = tally.runs; };
  takt_task* last = nullptr;
  TAKT_EXPECT_OK(takt_launch(pool, nullptr, before.data(), 5, call<decltype(look)>, &look, &last));
  std::ranges::for_each(before, takt_task_release);
  EXPECT_TRUE(gives(takt_task_wait_for(last, 1'000'000), TAKT_PENDING, "not ended"));
  EXPECT_EQ(takt_task_status(last), TAKT_PENDING);

  TAKT_EXPECT_OK(takt_event_trigger(event));
  takt_event_destroy(event);
  TAKT_EXPECT_OK(takt_task_wait_for(last, TAKT_FOREVER));
  TAKT_EXPECT_OK(takt_task_status(last));
  takt_task_release(last);
  EXPECT_EQ(seen, 3);
}

TEST_P(CTasks, TheNewHandleMayReplaceItsOwnPrerequisite) {
  Tally tally;
  takt_event* event = nullptr;
  TAKT_EXPECT_OK(takt_event_create(pool, nullptr, &event));
  takt_task* task = takt_event_task(event);
  TAKT_EXPECT_OK(takt_launch(pool, nullptr, &task, 1, Tally::run, &tally, &task));
  takt_event_destroy(event);
  EXPECT_EQ(finish(task), TAKT_CANCELLED);
}

TEST_P(CTasks, DataIsReleasedAfterItsTaskHasRunAndBeforeThatEnds) {
  Tally tally;
  auto options = releasing;
  options.release = [](void* data) {
    EXPECT_EQ(static_cast<Tally*>(data)->runs, 1);
    Tally::release(data);
  };
  takt_task* task = nullptr;
  TAKT_EXPECT_OK(takt_launch(pool, &options, nullptr, 0, Tally::run, &tally, &task));
  TAKT_EXPECT_OK(takt_task_wait(task));
  EXPECT_EQ(tally.releases, 1);
  takt_task_release(task);
  EXPECT_EQ(tally.releases, 1);
}

TEST_P(CTasks, DataOfATaskThatNeverRunsIsReleasedOnce) {
  Tally tally;
  takt_event* event = nullptr;
  TAKT_EXPECT_OK(takt_event_create(pool, nullptr, &event));
  takt_task* const never = takt_event_task(event);
  takt_task* task = nullptr;
  TAKT_EXPECT_OK(takt_launch(pool, &releasing, &never, 1, Tally::run, &tally, &task));
  TAKT_EXPECT_OK(takt_task_cancel(task));
  EXPECT_TRUE(gives(takt_task_status(task), TAKT_CANCELLED, "cancelled"));
  EXPECT_EQ(tally.releases, 1);

  // Behind a cancelled task, behind an event at shutdown, and after shutdown.
  TAKT_EXPECT_OK(takt_launch(pool, &releasing, &task, 1, Tally::run, &tally, nullptr));
  TAKT_EXPECT_OK(
      takt_launch_for(pool, &releasing_loop, &never, 1, 9, Tally::run_chunk, &tally, nullptr));
  TAKT_EXPECT_OK(takt_scheduler_shutdown(pool, 0));
  TAKT_EXPECT_OK(takt_launch(pool, &releasing, nullptr, 0, Tally::run, &tally, nullptr));
  EXPECT_EQ(tally.releases, 4);
  EXPECT_EQ(tally.runs, 0);
  takt_task_release(task);
  takt_event_destroy(event);
}

TEST_P(CTasks, TasksWithoutHandlesRun) {
  Tally tally;
  for (int i = 0; i < 100; ++i)
    TAKT_EXPECT_OK(takt_launch(pool, &releasing, nullptr, 0, Tally::run, &tally, nullptr));
  TAKT_EXPECT_OK(takt_launch_blocking(pool, &releasing, Tally::run, &tally, nullptr));
  TAKT_EXPECT_OK(takt_scheduler_shutdown(pool, 0));
  EXPECT_EQ(tally.runs, 101);
  EXPECT_EQ(tally.releases, 101);
}

TEST_P(CTasksAlone, ShutdownCanCancelWhatCouldRun) {
  Tally tally;
  TAKT_EXPECT_OK(takt_launch(pool, &releasing, nullptr, 0, Tally::run, &tally, nullptr));
  TAKT_EXPECT_OK(takt_scheduler_shutdown(pool, 1));
  EXPECT_EQ(tally.runs, 0);
  EXPECT_EQ(tally.releases, 1);
}

TEST_P(CTasksAlone, TasksStartInTheOrderOfTheirPriorities) {
  static std::string order;
  order.clear();
  std::string letters = "bdnhr";
  const auto launch = [&](std::size_t letter, takt_priority priority, takt_task** task) {
    auto options = sized<takt_task_options>();
    options.priority = priority;
    const takt_fn note = [](void* data) { order += *static_cast<char*>(data); };
    TAKT_EXPECT_OK(takt_launch(pool, &options, nullptr, 0, note, &letters[letter], task));
  };
  takt_task* raised = nullptr;
  launch(0, TAKT_PRIORITY_BACKGROUND, nullptr);
  launch(1, TAKT_PRIORITY_DEFAULT, nullptr);
  launch(2, TAKT_PRIORITY_NORMAL, nullptr);
  launch(3, TAKT_PRIORITY_HIGH, nullptr);
  launch(4, TAKT_PRIORITY_BACKGROUND, &raised);
  TAKT_EXPECT_OK(takt_task_set_priority(raised, TAKT_PRIORITY_HIGH));
  takt_task_release(raised);
  TAKT_EXPECT_OK(takt_scheduler_shutdown(pool, 0));
  EXPECT_EQ(order, "hrdnb");
}

TEST_P(CTasks, WhenAnyGivesTheFirstAndWhenAllWaitsForTheLast) {
  takt_event* event = nullptr;
  TAKT_EXPECT_OK(takt_event_create(pool, nullptr, &event));
  std::array<takt_task*, 2> tasks{takt_event_task(event)};
  TAKT_EXPECT_OK(takt_delay(pool, 1000, &tasks[1]));
  takt_task* any = nullptr;
  takt_task* all = nullptr;
  TAKT_EXPECT_OK(takt_when_any(pool, tasks.data(), 2, &any));
  TAKT_EXPECT_OK(takt_when_all(pool, tasks.data(), 2, &all));

  std::size_t first = 9;
  TAKT_EXPECT_OK(takt_when_any_index(any, &first));
  EXPECT_EQ(first, 1U);
  EXPECT_TRUE(gives(takt_when_any_index(all, &first), TAKT_INVALID_ARGUMENT, "takt_when_any"));
  EXPECT_EQ(takt_task_status(all), TAKT_PENDING);
  TAKT_EXPECT_OK(takt_event_trigger(event));
  TAKT_EXPECT_OK(finish(all));
  takt_task_release(any);
  takt_task_release(tasks[1]);
  takt_event_destroy(event);
}

TEST_P(CTasks, AFailureSkipsTheDependantsAndReachesTheirWaiter) {
  Tally tally;
  takt_task* failing = nullptr;
  takt_task* next = nullptr;
  const takt_fn fail = [](void*) { TAKT_EXPECT_OK(takt_this_task_fail("no such file")); };
  TAKT_EXPECT_OK(takt_launch(pool, nullptr, nullptr, 0, fail, nullptr, &failing));
  TAKT_EXPECT_OK(takt_launch(pool, &releasing, &failing, 1, Tally::run, &tally, &next));
  takt_task_release(failing);
#if defined(__cpp_exceptions)
  EXPECT_TRUE(gives(finish(next), TAKT_FAILED, "no such file"));
#else
  EXPECT_TRUE(gives(finish(next), TAKT_FAILED, "failed"));
#endif
  EXPECT_EQ(tally.runs, 0);
  EXPECT_EQ(tally.releases, 1);
}

TEST_P(CTasks, ATaskCanEndAfterItsChild) {
  takt_event* child = nullptr;
  TAKT_EXPECT_OK(takt_event_create(pool, nullptr, &child));
  auto body = [&] {
    TAKT_EXPECT_OK(takt_this_task_complete_after(takt_event_task(child)));
    takt_event_destroy(child);
  };
  takt_task* task = nullptr;
  TAKT_EXPECT_OK(takt_launch(pool, nullptr, nullptr, 0, call<decltype(body)>, &body, &task));
  EXPECT_EQ(finish(task), TAKT_CANCELLED);
}

TEST_P(CTasksOnWorkers, ARunningTaskHearsOfCancellationAndOfShutdown) {
  Gate gate;
  auto body = [&] {
    EXPECT_EQ(takt_this_task_cancelled(), 0);
    EXPECT_EQ(takt_this_task_should_yield(), 0);
    gate.wait();
    EXPECT_EQ(takt_this_task_cancelled(), 1);
    await([] { return takt_this_task_should_yield() == 1; });
  };
  takt_task* task = nullptr;
  TAKT_EXPECT_OK(takt_launch(pool, nullptr, nullptr, 0, call<decltype(body)>, &body, &task));
  gate.await_arrivals();
  TAKT_EXPECT_OK(takt_task_cancel(task));
  gate.open();
  TAKT_EXPECT_OK(takt_scheduler_shutdown(pool, 0));
  takt_task_release(task);
}

TEST_P(CTasksOnWorkers, ABlockingCallLendsItsWorkersPlace) {
  Gate gate;
  auto block = [&] { gate.wait(); };
  const takt_fn body = [](void* data) {
    TAKT_EXPECT_OK(takt_call_blocking(call<decltype(block)>, data));
  };
  for (int i = 0; i < 4; ++i)
    TAKT_EXPECT_OK(takt_launch(pool, nullptr, nullptr, 0, body, &block, nullptr));
  gate.await_arrivals(4);
  gate.open();
  TAKT_EXPECT_OK(takt_scheduler_shutdown(pool, 0));
}

TEST_P(CTasks, BlockingTasksAllRunAtOnceOffTheCaller) {
  std::array<takt_task*, 12> tasks{};
  std::latch meeting{tasks.size()};
  auto meet = [&, caller = std::this_thread::get_id()] {
    EXPECT_NE(std::this_thread::get_id(), caller);
    meeting.arrive_and_wait();
  };
  for (takt_task*& task : tasks)
    TAKT_EXPECT_OK(takt_launch_blocking(pool, nullptr, call<decltype(meet)>, &meet, &task));
  for (takt_task* task : tasks) TAKT_EXPECT_OK(finish(task));
}

TEST_P(CTasks, TasksAndEventsMayOutliveTheirScheduler) {
  takt_scheduler* own = nullptr;
  takt_event* event = nullptr;
  TAKT_EXPECT_OK(takt_scheduler_create(workers(), nullptr, &own));
  EXPECT_EQ(takt_scheduler_workers(own), workers());
  TAKT_EXPECT_OK(takt_event_create(own, nullptr, &event));
  Tally tally;
  takt_task* task = nullptr;
  TAKT_EXPECT_OK(takt_launch(own, nullptr, nullptr, 0, Tally::run, &tally, &task));
  takt_scheduler_destroy(own);

  TAKT_EXPECT_OK(finish(task));
  TAKT_EXPECT_OK(takt_event_trigger(event));
  EXPECT_EQ(takt_task_status(takt_event_task(event)), TAKT_CANCELLED);
  takt_event_destroy(event);
}

#if defined(__cpp_exceptions)

TEST_P(CTasks, WhatACallbackThrowsBecomesAResult) {
  const takt_fn throw_text = [](void*) { throw std::runtime_error{"out of ammunition"}; };
  takt_task* task = nullptr;
  TAKT_EXPECT_OK(takt_launch(pool, nullptr, nullptr, 0, throw_text, nullptr, &task));
  EXPECT_TRUE(gives(finish(task), TAKT_FAILED, "ammunition"));

  const takt_chunk_fn throw_number = [](void*, std::size_t, std::size_t, std::size_t) { throw 7; };
  EXPECT_TRUE(gives(takt_parallel_for(pool, nullptr, 100, throw_number, nullptr), TAKT_FAILED,
                    "unknown type"));
}

TEST_P(CTasks, AWaitForOneselfIsRefused) {
  takt_event* launched = nullptr;
  TAKT_EXPECT_OK(takt_event_create(pool, nullptr, &launched));
  takt_task* task = takt_event_task(launched);
  auto body = [&] { EXPECT_TRUE(gives(takt_task_wait(task), TAKT_REFUSED, "an unnamed task")); };
  TAKT_EXPECT_OK(takt_launch(pool, nullptr, &task, 1, call<decltype(body)>, &body, &task));
  TAKT_EXPECT_OK(takt_event_trigger(launched));
  TAKT_EXPECT_OK(finish(task));
  takt_event_destroy(launched);
  EXPECT_TRUE(gives(takt_this_task_fail("why"), TAKT_REFUSED, "outside any task"));
}

TEST_P(CTasksAlone, ALaunchWithoutMemorySubmitsNothingAndReleasesItsData) {
  Tally tally;
  const std::vector<takt_task*> many(100'000);
  takt_task* task = nullptr;
  memory.fail_after(0);
  EXPECT_TRUE(
      gives(takt_launch(pool, &releasing, many.data(), many.size(), Tally::run, &tally, &task),
            TAKT_NO_MEMORY, "memory"));
  memory.stop_failing();
  TAKT_EXPECT_OK(takt_scheduler_shutdown(pool, 0));
  EXPECT_EQ(task, nullptr);
  EXPECT_EQ(tally.runs, 0);
  EXPECT_EQ(tally.releases, 1);
}

TEST(CBlockingTasks, OneOverTheCapIsRefusedAndItsDataReleasedOnce) {
  auto options = sized<takt_scheduler_options>();
  options.max_blocking = 1;
  takt_scheduler* pool = nullptr;
  TAKT_EXPECT_OK(takt_scheduler_create(0, &options, &pool));
  Gate gate;
  auto block = [&] { gate.wait(); };
  TAKT_EXPECT_OK(takt_launch_blocking(pool, nullptr, call<decltype(block)>, &block, nullptr));
  Tally tally;
  EXPECT_TRUE(gives(takt_launch_blocking(pool, &releasing, Tally::run, &tally, nullptr),
                    TAKT_REFUSED, "max_blocking"));
  gate.open();
  takt_scheduler_destroy(pool);
  EXPECT_EQ(tally.runs, 0);
  EXPECT_EQ(tally.releases, 1);
}

#endif

}  // namespace
}  // namespace takt::test
