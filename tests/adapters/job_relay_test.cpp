// The queueing code of the Jolt adapter, with a stand-in for Jolt's job. It needs no Jolt.

#include <gtest/gtest.h>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <functional>
#include <span>
#include <takt/detail/job_relay.hpp>
#include <takt/takt.hpp>
#include <thread>
#include <vector>

#include "busy_workers.hpp"
#include "support/fixture.hpp"
#include "support/gate.hpp"

namespace takt::test {
namespace {

struct FakeJob {
  // NOLINTBEGIN(readability-identifier-naming): Jolt chose the names
  void AddRef() { ++references; }
  void Release() { EXPECT_GE(--references, 0); }
  void Execute() {
    if (executions++ != 0) return;
    if (body) body();
    is_done = true;
  }
  [[nodiscard]] bool IsDone() const { return is_done; }
  // NOLINTEND(readability-identifier-naming)

  std::function<void()> body;
  std::atomic<int> references = 0;
  std::atomic<int> executions = 0;
  std::atomic<bool> is_done = false;
};

struct TaskCounter {
  void run(const Scheduler& /*scheduler*/, const auto& work) {
    ++tasks;
    work();
  }
  std::atomic<int> tasks = 0;
};

class JobRelayTest : public SchedulerTest {
 protected:
  void queue(FakeJob& job) { relay.queue(std::vector{&job}); }
  void queue(std::span<FakeJob> jobs) {
    std::vector<FakeJob*> batch;
    for (FakeJob& job : jobs) batch.push_back(&job);
    relay.queue(batch);
  }

  /// Runs nothing itself, so a job that the workers lose makes the watchdog fail the test.
  static void await_done(std::span<const FakeJob> jobs) {
    for (const FakeJob& job : jobs) await([&] { return job.IsDone(); });
  }

  void finish_and_expect_no_references(std::span<const FakeJob> jobs) {
    relay.finish();
    for (const FakeJob& job : jobs) ASSERT_EQ(job.references, 0);
  }

  TaskCounter counter;
  detail::JobRelay<FakeJob, TaskCounter> relay{scheduler, {}, counter};
};

TAKT_SUITE(JobRelay, JobRelayTest, 1);
TAKT_SUITE(JobRelayOnOneWorker, JobRelayTest, 1, 1);

TEST_P(JobRelay, ExecutesEachJobOnceWhileManyThreadsQueueAndRelease) {
  constexpr std::size_t threads = 3;
  constexpr std::size_t rounds = 200;
  constexpr std::size_t parents = 12;  // In each round. Each queues one child.
  std::vector<FakeJob> jobs(threads * rounds * 2 * parents);
  const auto step = [&](std::span<FakeJob> own) {
    for (std::size_t at = 0; at < parents; ++at)
      own[at].body = [this, &child = own[parents + at]] { queue(child); };
    queue(own.first(parents / 2));
    for (FakeJob& job : own.subspan(parents / 2, parents / 2)) queue(job);
    relay.release_done();
    await_done(own);
  };
  {
    std::vector<std::jthread> steppers(threads);
    for (std::size_t thread = 0; thread < threads; ++thread) {
      steppers[thread] = std::jthread{[&, thread] {
        for (std::size_t round = thread * rounds; round < (thread + 1) * rounds; ++round)
          step(std::span{jobs}.subspan(round * 2 * parents, 2 * parents));
      }};
    }
  }
  finish_and_expect_no_references(jobs);
  EXPECT_TRUE(std::ranges::all_of(jobs, [](const FakeJob& job) { return job.executions == 1; }));
}

TEST_P(JobRelay, ReleasesEachJobOnceWhileTheCallerRacesTheWorkers) {
  constexpr std::size_t jobs_in_step = 40;
  std::vector<FakeJob> jobs(500 * jobs_in_step);
  for (std::size_t first = 0; first < jobs.size(); first += jobs_in_step) {
    const std::span step = std::span{jobs}.subspan(first, jobs_in_step);
    queue(step);
    for (FakeJob& job : step) job.Execute();
    await_done(step);
    relay.release_done();
  }
  finish_and_expect_no_references(jobs);
}

// Each job arrives just as the runner of the one before is retiring.
TEST_P(JobRelayOnOneWorker, LosesNoJobToARunnerThatIsRetiring) {
  std::vector<FakeJob> jobs(runs_at_full_speed() ? 100'000 : 2'000);
  for (std::size_t at = 0; at < jobs.size(); ++at) {
    queue(jobs[at]);
    // Yielding at once would give the runner time to end.
    for (int spins = 0; spins < 1000 && !jobs[at].IsDone();) ++spins;
    await_done(std::span{jobs}.subspan(at, 1));
    for (std::size_t spins = 0; spins < at % 200 && jobs[at].IsDone();) ++spins;
  }
  finish_and_expect_no_references(jobs);
}

TEST_P(JobRelay, LeavesNoJobBehindALongOneWhileAWorkerIsFree) {
  std::vector<FakeJob> jobs(static_cast<std::size_t>(workers()));
  Counter running;
  for (FakeJob& job : jobs) {
    job.body = [&] {
      running.add();
      running.await(workers());
    };
  }
  queue(jobs);
  await_done(jobs);
  finish_and_expect_no_references(jobs);
}

TEST_P(JobRelay, PostsOneTaskForEachWorkerHoweverLongTheyAreBusy) {
  std::vector<FakeJob> jobs(1000);
  {
    const BusyWorkers busy{scheduler};
    for (FakeJob& job : jobs) {
      queue(job);
      job.Execute();
      relay.release_done();
      EXPECT_EQ(job.references, 0);
    }
  }
  scheduler.shutdown();
  EXPECT_EQ(counter.tasks, workers());
}

TEST_P(JobRelay, FinishesTheJobsThatLeftoverJobsQueue) {
  std::vector<FakeJob> jobs(200);
  for (std::size_t at = 1; at < jobs.size(); ++at) jobs[at - 1].body = [&, at] { queue(jobs[at]); };
  queue(jobs.front());
  finish_and_expect_no_references(jobs);
  EXPECT_TRUE(jobs.back().IsDone());
}

TEST_P(JobRelayOnOneWorker, StartsABatchInOrderAndLetsUrgentWorkInBetween) {
  constexpr int urgent = -1;
  std::vector<FakeJob> jobs(6);
  std::vector<int> order;
  for (int number = 0; FakeJob & job : jobs) {
    job.body = [&, own = number++] {
      order.push_back(own);
      if (own == 0) scheduler.post({.priority = Priority::high}, [&] { order.push_back(+urgent); });
    };
  }
  queue(jobs);
  await_done(jobs);
  finish_and_expect_no_references(jobs);
  EXPECT_EQ(order, (std::vector{0, urgent, 1, 2, 3, 4, 5}));
}

}  // namespace
}  // namespace takt::test
