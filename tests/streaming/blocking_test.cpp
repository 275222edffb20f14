#include <algorithm>
#include <set>

#include "contract/contract.hpp"
#include "support/misuse.hpp"

namespace takt::test {
namespace {

TAKT_SUITE(Blocking, SchedulerTest, 0, 2);
TAKT_SUITE(BlockingLimits, ConfigTest, 0, 1);

std::ptrdiff_t blocking_threads(const Scheduler& scheduler) {
  return std::ranges::count(scheduler.threads(), ThreadRole::blocking, &ThreadInfo::role);
}

TEST_P(Blocking, ManyRunAtOnceWhileEveryWorkerIsBusy) {
  constexpr int count = 40;
  const BusyWorkers busy{scheduler};
  Counter arrived;
  std::vector<Task<int>> tasks(count);
  for (Task<int>& task : tasks) {
    task = launch_blocking(scheduler, background, [&] {
      arrived.add();
      arrived.await(count);
      return scheduler.thread_index().value_or(-1);
    });
  }
  arrived.await(count);
  std::set<int> indices;
  for (const Task<int>& task : tasks) indices.insert(task.get());
  EXPECT_EQ(std::ssize(indices), count);
  EXPECT_GE(*indices.begin(), 0);
  EXPECT_LT(*indices.rbegin(), scheduler.thread_index_limit());
}

TEST_P(Blocking, OneMayUseTheSchedulerAndIsOnlyAskedToStop) {
  const Task<int> task = launch_blocking(scheduler, [&] {
    await(this_task::cancelled);
    return scheduler.launch([] { return 1; }).get() +
           launch_blocking(scheduler, [] { return 2; }).get();
  });
  task.cancel();
  EXPECT_EQ(task.get(), 3);
}

TEST_P(Blocking, ItsThreadsEndWhenIdleAndStartAgain) {
  launch_blocking(scheduler, nothing).wait();
  await([&] { return delay(scheduler, 1ms).wait(), blocking_threads(scheduler) == 0; });
  EXPECT_NE(launch_blocking(scheduler, here).get(), here());
}

TEST_P(Blocking, ShutdownWaitsForOneAndCancelsALaterOne) {
  const Task<> running = launch_blocking(scheduler, [] { await(this_task::should_yield); });
  const Task<> dependant = scheduler.launch(after(running), nothing);
  scheduler.shutdown();
  EXPECT_EQ(dependant.status(), Status::done);
  EXPECT_EQ(launch_blocking(scheduler, must_not_run).status(), Status::cancelled);
}

TEST_P(BlockingLimits, AThreadIsReusedAsSoonAsItsTaskHasEnded) {
  Config settings = config();
  settings.max_blocking = 1;
  Scheduler scheduler{settings};
  for (int round = 0; round < 200; ++round)
    EXPECT_EQ(launch_blocking(scheduler, nothing).wait(), Status::done);
}

TEST_P(BlockingLimits, ALaunchPastTheCapThrowsAndLeavesNothing) {
  Config settings = config();
  settings.max_blocking = 2;
  Scheduler scheduler{settings};
  Gate gate;
  Lifetime body;
  const auto block = [&] { gate.wait(); };
  const std::array tasks{launch_blocking(scheduler, block), launch_blocking(scheduler, block)};
  TAKT_EXPECT_MISUSE(launch_blocking(scheduler, [token = body.token()] {}), "max_blocking");
  EXPECT_EQ(body.alive(), 0);
  gate.open();
  when_all(scheduler, tasks).wait();
}

}  // namespace
}  // namespace takt::test
