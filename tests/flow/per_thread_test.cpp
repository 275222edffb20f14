// Each thread has an object of its own, whatever kind of thread it is.

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <numeric>
#include <ranges>
#include <set>
#include <stdexcept>

#include "contract/contract.hpp"

namespace takt::test {
namespace {

static_assert(std::ranges::forward_range<PerThread<int>>);
static_assert(std::same_as<std::ranges::range_reference_t<const PerThread<int>>, const int&>);
static_assert(!std::constructible_from<PerThread<std::reference_wrapper<int>>, Scheduler&>);

TAKT_SUITE(PerThreadData, SchedulerTest, 0);
TAKT_SUITE(PerThreadWithWorkers, SchedulerTest, 1, 8);
TAKT_SUITE(PerThreadWithNoWorkers, SchedulerTest, 0, 0);

template <class T>
int total(const PerThread<T>& counts) {
  return std::accumulate(counts.begin(), counts.end(), 0);
}

TEST_P(PerThreadData, NoCountIsLostOnAnyKindOfThread) {
  constexpr int each = 500;
  PerThread<int> counts{scheduler};
  const auto count = [&] { ++counts.local(); };
  NamedThread render{scheduler, "Render"};
  render.start();
  Scheduler other{{.workers = 1}};

  on_foreign_threads(3, [&](int) {
    TaskGroup group{scheduler};
    for (int i = 0; i < each; ++i) {
      count();
      group.post(count);
      group.add(render.launch(count));
      group.add(other.launch(count));
    }
    group.add(launch_blocking(scheduler, [&] {
      for (int i = 0; i < each; ++i) count();
    }));
    parallel_for(scheduler, {.grain = 1}, each, [&](std::size_t) { count(); });
    group.wait();
  });
  EXPECT_EQ(total(counts), 3 * 6 * each);
}

TEST_P(PerThreadData, ThreadsThatLiveTogetherShareNoCacheLine) {
  constexpr int threads = 20;
  PerThread<char> bytes{scheduler};
  Counter arrived;
  on_foreign_threads(threads, [&](int) {
    const char* const mine = &bytes.local();
    arrived.add();
    arrived.await(threads);
    EXPECT_EQ(&bytes.local(), mine);
  });
  std::set<std::uintptr_t> lines;
  for (char& byte : bytes) {
    EXPECT_EQ(reinterpret_cast<std::uintptr_t>(&byte) % 64, 0U);
    lines.insert(reinterpret_cast<std::uintptr_t>(&byte) / 64);
  }
  EXPECT_EQ(lines.size(), std::size_t{threads});
}

TEST_P(PerThreadData, TheObjectOfAThreadThatHasEndedPassesToALaterOne) {
  PerThread<int> counts{scheduler};
  for (int round = 0; round < 50; ++round) std::thread{[&] { ++counts.local(); }}.join();
  EXPECT_EQ(std::ranges::distance(counts), 1);
  EXPECT_EQ(total(counts), 50);
}

TEST_P(PerThreadData, NamedThreadsThatComeAndGoAddNoObjects) {
  PerThread<int> counts{scheduler};
  for (int round = 0; round < 50; ++round) {
    NamedThread loader{scheduler, "Loader"};
    loader.start();
    loader.launch([&] { ++counts.local(); }).wait();
  }
  EXPECT_EQ(std::ranges::distance(counts), 1);
  EXPECT_EQ(total(counts), 50);
}

TEST_P(PerThreadWithWorkers, AtomicObjectsCanBeReadWhileThreadsMakeTheirs) {
  PerThread<std::atomic<int>> counts{scheduler};
  TaskGroup group{scheduler};
  for (int i = 0; i < 1000; ++i) group.post([&] { ++counts.local(); });
  race({[&] { await([&] { return total(counts) == 1000; }); }, [&] { group.wait(); }});
  EXPECT_EQ(total(counts), 1000);
}

TEST_P(PerThreadWithNoWorkers, AnObjectIsMadeOnFirstUseAndDestroyedWithItsOwner) {
  const auto shared = std::make_shared<int>();
  {
    PerThread<std::shared_ptr<int>> copies{scheduler, [&] { return std::shared_ptr{shared}; }};
    EXPECT_EQ(copies.begin(), copies.end());
    on_foreign_threads(1, [&](int) { EXPECT_EQ(copies.local(), shared); });
    EXPECT_EQ(shared.use_count(), 2);
  }
  EXPECT_EQ(shared.use_count(), 1);
}

TEST_P(PerThreadWithNoWorkers, ANewOneAtTheSameAddressStartsAfresh) {
  for (int round = 0; round < 3; ++round) {
    PerThread<int> first{scheduler};
    PerThread<int> second{scheduler};
    EXPECT_EQ(first.local()++, 0);
    EXPECT_EQ(second.local()++, 0);
  }
}

TEST_P(PerThreadWithNoWorkers, ALargeAlignmentIsKept) {
  struct alignas(4096) Page {};
  PerThread<Page> pages{scheduler};
  EXPECT_EQ(reinterpret_cast<std::uintptr_t>(&pages.local()) % alignof(Page), 0U);
}

TEST_P(PerThreadWithNoWorkers, ATaskThatAWaitRunsGetsTheWaitersObject) {
  PerThread<int> numbers{scheduler};
  EXPECT_EQ(scheduler.thread_index(), std::nullopt);
  EXPECT_EQ(scheduler.launch([&] { return &numbers.local(); }).get(), &numbers.local());
}

TEST_P(PerThreadWithNoWorkers, AThreadKeepsOneObjectIfMakingItRunsATaskThatAsksToo) {
  int made = 0;
  PerThread<int> numbers{scheduler, [&] {
                           if (made++ == 0) scheduler.launch([&] { ++numbers.local(); }).wait();
                           return 10;
                         }};
  EXPECT_EQ(numbers.local(), 11);
  EXPECT_EQ(total(numbers), 11);
}

#if defined(__cpp_exceptions)
TEST_P(PerThreadWithNoWorkers, AFailureToMakeTheObjectLeavesNoneBehind) {
  int tries = 0;
  PerThread<int> numbers{scheduler, [&] {
                           if (++tries == 1) throw std::runtime_error{"no memory"};
                           return tries;
                         }};
  EXPECT_THROW(static_cast<void>(numbers.local()), std::runtime_error);
  EXPECT_EQ(numbers.begin(), numbers.end());
  EXPECT_EQ(numbers.local(), 2);
}
#endif

}  // namespace
}  // namespace takt::test
