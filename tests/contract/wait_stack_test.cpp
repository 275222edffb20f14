// A task that a wait runs has room on the stack, however deeply waits and coroutines nest.

#include "support/misuse.hpp"
#include "waiters.hpp"

namespace takt::test {
namespace {

TAKT_SUITE(WaitStack, ConfigTest, 1, 2);
TAKT_SUITE(CoroutineStack, ConfigTest, 0, 2);

constexpr std::size_t kib = 1024;

// Calls `then` with `Bytes` of the stack in use.
template <std::size_t Bytes>
int using_stack(const std::function<int()>& then) {
  std::array<volatile char, Bytes> scratch;
  for (std::size_t end = Bytes; end != 0; end -= kib) scratch.at(end - 1) = 1;
  return then() + scratch.back();
}

// Tasks that each wait for the one before, from inside a large frame. The last gives `length`.
template <std::size_t Bytes>
Task<int> chain_of_waits(Scheduler& scheduler, int length) {
  Task<int> last = scheduler.launch([] { return 0; });
  for (int i = 0; i < length; ++i) {
    last = scheduler.launch([last] { return using_stack<Bytes>([&] { return last.get(); }); });
  }
  return last;
}

int recursive_waits(Scheduler& scheduler, int depth) {
  if (depth == 0) return 0;
  // By value: where the wait is refused, the task outlives this call.
  return scheduler.launch([&scheduler, depth] { return recursive_waits(scheduler, depth - 1); })
             .get() +
         1;
}

int recursive_groups(Scheduler& scheduler, int depth) {
  if (depth == 0) return 0;
  int below = 0;
  {
    TaskGroup group{scheduler};
    group.post([&] { below = recursive_groups(scheduler, depth - 1); });
  }
  return below + 1;
}

Task<int> recursive_coroutine(Scheduler& scheduler, int depth) {
  if (depth == 0) co_return 0;
  const Task<int> below = recursive_coroutine(scheduler, depth - 1);
  co_return co_await below + 1;
}

TEST_P(WaitStack, EachTaskInAChainOfWaitsHasRoomForALargeFrame) {
  Scheduler scheduler{config()};
  const BusyWorkers busy{scheduler};
  EXPECT_EQ(chain_of_waits<256 * kib>(scheduler, 200).get(), 200);
}

TEST_P(WaitStack, OnASmallStackATaskHasHalfOfIt) {
  Config settings = config();
  settings.stack_size = 512 * kib;
  Scheduler scheduler{settings};
  const Task<int> last =
      scheduler.launch([&] { return chain_of_waits<200 * kib>(scheduler, 50).get(); });
  watch(last);
  EXPECT_EQ(last.get(), 50);
}

TEST_P(WaitStack, RecursiveWaitsContinueOnOtherThreads) {
  Config settings = config();
  settings.stack_size = 512 * kib;
  Scheduler scheduler{settings};
  const int depth = runs_at_full_speed() ? 20'000 : 2'000;
  EXPECT_EQ(recursive_waits(scheduler, depth), depth);
  EXPECT_EQ(recursive_groups(scheduler, depth), depth);
}

TEST_P(WaitStack, AThreadWithASmallStackLeavesPoolTasksToOthers) {
  // A thread that takt did not make for `scheduler`, with a stack of a known size.
  Scheduler small{{.workers = 1, .stack_size = 256 * kib}};
  Scheduler scheduler{config()};
  const Task<int> waiter =
      small.launch([&] { return chain_of_waits<400 * kib>(scheduler, 20).get(); });
  watch(waiter);
  EXPECT_EQ(waiter.get(), 20);
}

TEST_P(CoroutineStack, RecursionOfAnyDepthEnds) {
  Scheduler scheduler{config()};
  EXPECT_EQ(recursive_coroutine(scheduler, 50'000).get(), 50'000);
}

TEST_P(CoroutineStack, RecursionEndsOnANamedThreadWithASmallStack) {
  Config settings = config();
  settings.stack_size = 256 * kib;
  Scheduler scheduler{settings};
  NamedThread render{scheduler, "Render"};
  render.start();
  Task<int> depth;
  render.launch([&] { depth = recursive_coroutine(scheduler, 20'000); }).get();
  EXPECT_EQ(depth.get(), 20'000);
}

#if defined(__cpp_exceptions)
TAKT_SUITE(WaitStackWithoutWorkers, ConfigTest, 0, 0);

TEST_P(WaitStackWithoutWorkers, NestingTooDeepIsRefusedAndTheSchedulerGoesOn) {
  Scheduler scheduler{config()};
  TAKT_EXPECT_MISUSE(recursive_waits(scheduler, 1'000'000), "stack");
  EXPECT_EQ(recursive_waits(scheduler, 100), 100);
}

TEST_P(WaitStackWithoutWorkers, LargeFramesAreRefusedOnASmallStack) {
  Scheduler small{{.workers = 1, .stack_size = 512 * kib}};
  Scheduler scheduler{config()};
  const Task<int> waiter =
      small.launch([&] { return chain_of_waits<200 * kib>(scheduler, 20).get(); });
  watch(waiter);
  TAKT_EXPECT_MISUSE(waiter.get(), "stack");
}
#endif

}  // namespace
}  // namespace takt::test
