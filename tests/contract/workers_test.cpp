// The threads of a scheduler: how many run, who they are, and how they are set up.

#include <algorithm>
#include <cfenv>
#include <limits>
#include <mutex>
#include <optional>
#include <set>

#if defined(__SSE__) || defined(_M_X64)
#include <xmmintrin.h>
#endif

#include "contract.hpp"

namespace takt::test {
namespace {

TAKT_SUITE(WorkerCount, SchedulerTest, 0);
TAKT_SUITE(Threads, ConfigTest, 0);

// Expects `count` tasks to run at once, and one more not to.
void expect_running(Scheduler& scheduler, int count) {
  EXPECT_EQ(scheduler.workers(), count);
  const BusyWorkers busy{scheduler};
  const Task<> surplus = scheduler.launch(nothing);
  let_others_run();
  EXPECT_EQ(surplus.status(), Status::pending);
}

TEST(DefaultScheduler, LeavesOneCpuToTheCallerAndHasAtLeastOneWorker) {
  Scheduler scheduler;
  const int cpus = static_cast<int>(std::thread::hardware_concurrency());
  EXPECT_GE(scheduler.workers(), 1);
  EXPECT_LE(scheduler.workers(), std::max(1, cpus - 1));
  scheduler.set_workers(64);
  EXPECT_EQ(scheduler.workers(), 64);
}

TEST_P(WorkerCount, ThatManyRunAtOnceAndItCanChange) {
  expect_running(scheduler, workers());
  for (const int count : {5, 2, 0, 3}) {
    scheduler.set_workers(count);
    expect_running(scheduler, count);
  }
}

TEST_P(WorkerCount, ItIsClampedToTheLimit) {
  Scheduler small{{.workers = workers(), .max_workers = 3}};
  EXPECT_EQ(small.workers(), std::min(workers(), 3));
  small.set_workers(std::numeric_limits<int>::max());
  expect_running(small, 3);
}

TEST_P(WorkerCount, ChangingItWaitsForNoTaskAndStartsQueuedWork) {
  scheduler.set_workers(2);
  const BusyWorkers busy{scheduler};
  scheduler.set_workers(0);
  const Task<> queued = scheduler.launch(nothing);
  scheduler.set_workers(3);
  EXPECT_EQ(watch(queued), Status::done);
}

TEST_P(WorkerCount, WhatASurplusWorkerLaunchedIsNotLost) {
  scheduler.set_workers(4);
  Gate gate;
  Counter ran;
  for (int i = 0; i < 4; ++i) {
    scheduler.post([&] {
      gate.wait();
      for (std::size_t j = 0; j < 99; ++j) {
        scheduler.post(every_priority.at(j % 3), [&] { ran.add(); });
      }
    });
  }
  gate.await_arrivals(4);
  scheduler.set_workers(1);
  gate.open();
  ran.await(4 * 99);
  scheduler.shutdown();
  EXPECT_EQ(ran.value(), 4 * 99);
}

TEST_P(WorkerCount, AnyThreadMayChangeItUnderLoad) {
  std::atomic<int> changes = 0;
  const auto change = [&] {
    const std::array counts{0, 3, 1, workers(), 0, 8, 2};
    scheduler.set_workers(counts.at(static_cast<std::size_t>(changes++) % counts.size()));
  };
  const std::jthread changer{[&](const std::stop_token& stop) {
    while (!stop.stop_requested()) change(), std::this_thread::sleep_for(50us);
  }};
  for (int round = 0; round < 100; ++round) {
    Tally tally{400};
    TaskGroup group{scheduler};
    for (std::size_t i = 0; i < 20; ++i) {
      group.post([&, i] {
        parallel_for(scheduler, 19, [&](std::size_t j) { tally.visit(20 * i + j); });
        scheduler.launch([&] { tally.visit(20 * i + 19); }).wait();
      });
    }
    group.post(change);
    group.wait();
    ASSERT_TRUE(tally.each_once());
  }
}

TEST_P(Threads, OnlyWorkersAreCreatedAndHooksBracketTheirTasks) {
  static thread_local std::optional<int> announced;
  std::atomic<int> started = 0;
  Config settings = config();
  settings.on_thread_start = [&](const ThreadInfo& thread) {
    announced = thread.index;
    ++started;
  };
  settings.on_thread_end = [](const ThreadInfo& thread) { EXPECT_EQ(announced, thread.index); };
  Scheduler scheduler{settings};
  NamedThread game{scheduler, "Game"};
  NamedThread render{scheduler, "Render", {.fallback = &game}};
  game.attach();
  scheduler.launch(after(render.fence()), nothing).wait();
  await([&] { return started >= workers(); });
  EXPECT_EQ(started, workers());

  render.start();
  const auto check = [&] { EXPECT_EQ(announced, scheduler.thread_index()); };
  watch(render.launch(check));
  if (workers() > 0) watch(scheduler.launch(check));
  EXPECT_EQ(started, workers() + 1);
}

TEST_P(Threads, IndicesAreDistinctBoundedAndNoneForOutsiders) {
  Scheduler scheduler{config()};
  Scheduler other{{.workers = 1}};
  NamedThread game{scheduler, "Game"};
  NamedThread render{scheduler, "Render"};
  const int limit = scheduler.thread_index_limit();
  game.attach();
  render.start();

  Journal indices;
  Gate gate;
  const auto record = [&] {
    const BlockingScope scope;
    const std::optional<int> index = scheduler.thread_index();
    indices.add(index.value_or(-1));
    gate.wait();
    EXPECT_EQ(scheduler.thread_index(), index);
  };
  const int pool_threads = workers() == 0 ? 0 : workers() + 3;
  for (int i = 0; i < pool_threads; ++i) scheduler.post(record);
  render.post(record);
  indices.add(scheduler.thread_index().value_or(-1));
  gate.await_arrivals(pool_threads + 1);

  Steps seen = indices.steps();
  std::ranges::sort(seen);
  EXPECT_EQ(std::ranges::adjacent_find(seen), seen.end());
  EXPECT_GE(seen.front(), 0);
  EXPECT_LT(seen.back(), limit);
  EXPECT_EQ(scheduler.thread_index_limit(), limit);

  Steps listed;
  std::set<std::uint64_t> os_ids;
  for (const ThreadInfo& thread : scheduler.threads()) {
    listed.push_back(thread.index);
    os_ids.insert(thread.os_id);
    EXPECT_EQ(thread.role == ThreadRole::named, thread.name == "Game" || thread.name == "Render");
  }
  EXPECT_TRUE(std::ranges::is_sorted(listed) && std::ranges::includes(listed, seen));
  EXPECT_EQ(os_ids.size(), listed.size());

  const auto outsider = [&] {
    parallel_for(scheduler, {.max_slots = 1}, 2, [](std::size_t) {});
    EXPECT_EQ(scheduler.thread_index(), std::nullopt);
  };
  race({outsider});
  watch(other.launch(outsider));
  gate.open();
  scheduler.shutdown();
}

TEST_P(Threads, TheStackSizeIsHonoured) {
  constexpr std::size_t megabyte = std::size_t{1} << 20U;
  Config settings = config();
  settings.stack_size = 16 * megabyte;
  Scheduler scheduler{settings};
  NamedThread render{scheduler, "Render"};
  render.start();
  // More than any OS gives a thread by default.
  const auto use_stack = [] {
    std::array<volatile char, 9 * megabyte> bytes;  // NOLINT(*-member-init)
    for (std::size_t i = bytes.size(); i > 0; i -= 1024) bytes.at(i - 1) = 1;
  };
  EXPECT_EQ(watch(render.launch(use_stack)), Status::done);
  if (workers() > 0) watch(scheduler.launch(use_stack));
}

// Two results that depend on the thread's floating-point mode.
std::pair<float, float> sample_arithmetic() {
  const volatile float tiny = std::numeric_limits<float>::min();
  const volatile float three = 3;
  const volatile float underflow = tiny / three;
  const volatile float third = 1 / three;
  return {underflow * 1e30F, +third};
}

TEST_P(Threads, AllComputeLikeTheSchedulersCreatorWhoeverStartsThem) {
  std::optional<Scheduler> scheduler;
  std::pair<float, float> expected;
  race({[&] {
    std::fesetround(FE_DOWNWARD);
#if defined(__SSE__) || defined(_M_X64)
    _MM_SET_FLUSH_ZERO_MODE(_MM_FLUSH_ZERO_ON);
#endif
    expected = sample_arithmetic();
    scheduler.emplace(config());
  }});
  ASSERT_NE(sample_arithmetic(), expected);

  scheduler->set_workers(workers() + 2);
  NamedThread render{*scheduler, "Render"};
  render.start();
  Gate gate;
  const auto check = [&] {
    EXPECT_EQ(sample_arithmetic(), expected);
    const BlockingScope scope;
    gate.wait();
  };
  const int pool_threads = scheduler->workers() + 2;
  for (int i = 0; i < pool_threads; ++i) scheduler->post(check);
  render.post(check);
  gate.await_arrivals(pool_threads + 1);
  gate.open();
  scheduler->shutdown();
}

}  // namespace
}  // namespace takt::test
