// The two verbs, and the handles that `launch` returns.

#include <algorithm>
#include <cstdint>
#include <string>

#include "contract.hpp"

namespace takt::test {
namespace {

TAKT_SUITE(Launch, SchedulerTest, 0);
TAKT_SUITE(LaunchWithWorkers, SchedulerTest, 1);
TAKT_SUITE(Stealing, SchedulerTest, 2);

template <class F>
concept CanLaunch = requires(Scheduler& scheduler, F fn) { scheduler.launch(fn); };
static_assert(CanLaunch<int (*)()>);
static_assert(!CanLaunch<Task<> (*)()> && !CanLaunch<Task<int> (*)()> && !CanLaunch<Event (*)()>);

TEST_P(Launch, ATaskGivesItsResult) {
  const Task<int> a = scheduler.launch([] { return 21; });
  const Task<std::string> b = scheduler.launch({.name = "ai", .priority = Priority::high}, after(a),
                                               [a] { return std::to_string(2 * a.get()); });
  EXPECT_EQ(b.get(), "42");
  EXPECT_EQ(a.status(), Status::done);
  EXPECT_EQ(b.wait(), Status::done);
  EXPECT_EQ(b.wait_for(0ms), Status::done);
}

TEST_P(Launch, EveryHandleSeesTheSameResult) {
  const Task<int> task = scheduler.launch([] { return 1; });
  const std::vector copies(2, task);
  copies[0].get() = 2;
  EXPECT_EQ(copies[1].get(), 2);
}

TEST_P(Launch, AnEmptyHandleCountsAsDone) {
  const Task<> empty;
  empty.cancel();
  empty.get();
  EXPECT_EQ(empty.status(), Status::done);
  EXPECT_EQ(empty.wait(), Status::done);
  EXPECT_EQ(empty.wait_for(1h), Status::done);
  EXPECT_EQ(scheduler.launch(after(empty, Task<int>{}), nothing).wait(), Status::done);
}

TEST_P(Launch, DroppingAHandleDoesNotCancel) {
  const Event start{scheduler};
  const Event ran{scheduler};
  scheduler.launch(after(start), [ran] { ran.trigger(); });
  start.trigger();
  EXPECT_EQ(ran.wait(), Status::done);
}

TEST_P(Launch, ATaskEndsOnlyAfterItsCallableIsDestroyed) {
  std::atomic<bool> destroyed = false;
  std::shared_ptr<int> slow_to_destroy{nullptr, [&](int*) {
                                         let_others_run();
                                         destroyed = true;
                                       }};
  const Task<> task = scheduler.launch([capture = std::move(slow_to_destroy)] {});
  const Task<bool> dependant = scheduler.launch(after(task), [&] { return destroyed.load(); });
  if (workers() > 0) watch(task);
  task.wait();
  EXPECT_TRUE(destroyed);
  EXPECT_TRUE(dependant.get());
}

TEST_P(Launch, ACallablesDestructorMayUseTheScheduler) {
  const Event ran{scheduler};
  std::shared_ptr<int> posts_when_destroyed{
      nullptr, [this, ran](int*) { scheduler.post([ran] { ran.trigger(); }); }};
  scheduler.post([capture = std::move(posts_when_destroyed)] {});
  EXPECT_EQ(ran.wait(), Status::done);
}

TEST_P(Launch, AResultLivesAsLongAsAnyHandle) {
  Lifetime result;
  Task<Lifetime::Token> typed = scheduler.launch([&] { return result.token(); });
  Task<> untyped = typed;
  typed.wait();
  typed = {};
  EXPECT_EQ(result.alive(), 1);
  untyped = {};
  EXPECT_EQ(result.alive(), 0);
}

TEST_P(Launch, AResultThatNobodyHoldsIsDestroyed) {
  Lifetime result;
  std::atomic<int> made = 0;
  for (int i = 0; i < 1000; ++i) {
    scheduler.launch([&] { return ++made, result.token(); });
  }
  scheduler.shutdown();
  EXPECT_EQ(made, 1000);
  EXPECT_EQ(result.alive(), 0);
}

TEST_P(Launch, AResultNeedNotBeMovable) {
  EXPECT_EQ(scheduler.launch([] { return std::atomic<int>{7}; }).get(), 7);
}

TEST_P(Launch, ACallableThatIsAVariableIsCopied) {
  auto count = [calls = std::make_shared<int>(), own = 0]() mutable { return ++*calls * ++own; };
  EXPECT_EQ(scheduler.launch(count).get(), 1);
  EXPECT_EQ(scheduler.launch(count).get(), 2);
}

TEST_P(Launch, PlainWritesReachTheTaskAndComeBack) {
  int plain = 0;
  for (int round = 0; round < 500; ++round) {
    ++plain;
    const Task<> first = scheduler.launch([&] { ++plain; });
    const Task<> second = scheduler.launch(after(first), [&] { ++plain; });
    if (workers() > 0 && round % 50 == 0) watch(second);
    second.wait();
  }
  EXPECT_EQ(plain, 1500);
}

TEST_P(Launch, TasksFromManyThreadsRunOnceEach) {
  constexpr std::size_t each = 3000;
  Tally tally{4 * each};
  on_foreign_threads(4, [&](int thread) {
    for (std::size_t i = 0; i < each; ++i) {
      const auto visit = [&tally, item = static_cast<std::size_t>(thread) * each + i] {
        tally.visit(item);
      };
      if (i % 5 == 0) {
        scheduler.launch(every_priority.at(i % 3), visit).wait();
      } else {
        scheduler.post(every_priority.at(i % 3), visit);
      }
    }
  });
  scheduler.shutdown();
  EXPECT_TRUE(tally.each_once());
}

TEST_P(Launch, WorkOutlivesTheThreadThatPostedIt) {
  Tally tally{200};
  BusyWorkers busy{scheduler};
  for (std::size_t i = 0; i < 200; ++i) {
    std::jthread{[&] { scheduler.post([&tally, i] { tally.visit(i); }); }}.join();
  }
  busy.release();
  scheduler.shutdown();
  EXPECT_TRUE(tally.each_once());
}

TEST_P(LaunchWithWorkers, PostedWorkRunsWithoutAnyWait) {
  for (const TaskOptions options : every_priority) {
    const Task<std::thread::id> task = scheduler.launch(options, here);
    watch(task);
    EXPECT_NE(task.get(), here());
  }
}

TEST_P(LaunchWithWorkers, AWorkerMayLaunchAnyNumberWithoutRunningOne) {
  constexpr std::size_t count = 20'000;
  Tally tally{count};
  BusyWorkers busy{scheduler, 1};
  bool launching = true;
  watch(scheduler.launch([&] {
    for (std::size_t i = 0; i < count; ++i) {
      scheduler.post([&, i] {
        if (!launching) tally.visit(i);
      });
    }
    launching = false;
  }));
  busy.release();
  scheduler.shutdown();
  EXPECT_TRUE(tally.each_once());
}

TEST_P(LaunchWithWorkers, AnOutsideThreadsTasksStartOldestFirst) {
  constexpr int count = 10'000;
  const BusyWorkers others{scheduler, 1};
  for (const bool backlog : {false, true}) {
    Journal journal;
    Gate gate;
    if (!backlog) gate.open();
    scheduler.post([&] { gate.wait(); });
    for (int i = 0; i < count; ++i) scheduler.post(journal.step(i));
    gate.open();
    watch(scheduler.launch(nothing));
    EXPECT_EQ(journal.steps(), in_order(count));
  }
}

TEST_P(LaunchWithWorkers, AWorkerThatFeedsItselfDoesNotStarveOutsideWork) {
  const BusyWorkers others{scheduler, 1};
  std::atomic<bool> served = false;
  const Event ended{scheduler};
  Counter began;
  std::function<void()> again = [&, ended] {
    began.add();
    if (served) return Event{ended}.trigger();
    scheduler.post(std::ref(again));
  };
  scheduler.post(std::ref(again));
  began.await(2);
  scheduler.post([&] { served = true; });
  EXPECT_EQ(watch(ended), Status::done);
}

TEST_P(LaunchWithWorkers, AWorkerThatFeedsItselfDrainsABacklogAtASteadyShare) {
  constexpr int backlog = 200;
  const BusyWorkers others{scheduler, 1};
  Gate queued;
  std::atomic<int> served = 0;
  int own_since_the_first = 0;
  const Event ended{scheduler};
  std::function<void()> again = [&, ended] {
    if (served == backlog) return Event{ended}.trigger();
    if (served != 0) ++own_since_the_first;
    scheduler.post(std::ref(again));
  };
  scheduler.post([&] {
    queued.wait();
    again();
  });
  queued.await_arrivals();
  for (int task = 0; task < backlog; ++task) scheduler.post([&] { ++served; });
  queued.open();
  ASSERT_EQ(watch(ended), Status::done);
  EXPECT_LT(own_since_the_first, 400 * backlog);
}

TEST_P(Stealing, IdleWorkersTakeWhatABusyOneLaunched) {
  Gate gate;
  const Task<> parent = scheduler.launch([&] {
    for (int i = 1; i < workers(); ++i) scheduler.post([&] { gate.wait(); });
    gate.await_arrivals(workers() - 1);
  });
  EXPECT_EQ(watch(parent), Status::done);
  gate.open();
  scheduler.shutdown();
}

TEST_P(Stealing, DependantsThatBecomeReadyTogetherRunTogether) {
  Gate first_gate;
  Gate gate;
  const Task<> first = scheduler.launch([&] { first_gate.wait(); });
  for (int i = 0; i < workers(); ++i) scheduler.post(after(first), [&] { gate.wait(); });
  let_others_run();
  first_gate.open();
  gate.await_arrivals(workers());
  gate.open();
  scheduler.shutdown();
  EXPECT_EQ(gate.arrivals(), workers());
}

// What holds for every executor.
class ExecutorTest : public GameTest {
 protected:
  // Calls `submit` for each kind of executor, and runs what it queued.
  void on_every_executor(const std::function<void(Executor&)>& submit) {
    TaskGroup group{scheduler};
    render.start();
    for (Executor* executor :
         std::array<Executor*, 5>{&scheduler, &group, &game, &game.local(), &render}) {
      submit(*executor);
    }
    scheduler.shutdown();
  }

  std::atomic<int> ran = 0;
};
TAKT_SUITE(Executors, ExecutorTest, 0);

template <std::size_t Size, std::size_t Alignment>
struct alignas(Alignment) Cargo {
  static constexpr unsigned char pattern = Size % 251;
  std::array<unsigned char, Size> bytes{};

  Cargo() { bytes.fill(pattern); }
  [[nodiscard]] bool intact() const {
    // Through a volatile, or the compiler would take the alignment on trust.
    const volatile auto address = reinterpret_cast<std::uintptr_t>(this);
    return address % Alignment == 0 && bytes == Cargo{}.bytes;
  }
};

template <class T>
void send(Executor& executor, std::atomic<int>& intact) {
  const auto check = [&intact, cargo = T{}] { intact += cargo.intact() ? 1 : 0; };
  executor.post(check);
  executor.post(check);
  executor.launch(check);
  const Task<T> result = executor.launch([] { return T{}; });
  executor.post(after(result), [&intact, result] { intact += result.get().intact() ? 1 : 0; });
}

TEST_P(Executors, CallablesAndResultsMayHaveAnySizeAndAlignment) {
  const std::array senders{send<Cargo<1, 1>>,    send<Cargo<100, 32>>,  send<Cargo<8, 128>>,
                           send<Cargo<3000, 8>>, send<Cargo<40, 4096>>, send<Cargo<70'000, 256>>};
  on_every_executor([&](Executor& executor) {
    for (const auto sender : senders) sender(executor, ran);
  });
  EXPECT_EQ(ran, 5 * 6 * 4);
}

TEST_P(Executors, MoveOnlyCallablesAreDestroyedOnce) {
  Lifetime captures;
  on_every_executor([&](Executor& executor) {
    const auto body = [&] {
      return [this, token = captures.token()] { ran += token.intact() ? 1 : 0; };
    };
    executor.post(body());
    executor.post(high, after(executor.launch(body())), body());
  });
  EXPECT_EQ(ran, 5 * 3);
  EXPECT_EQ(captures.alive(), 0);
}

TEST_P(Executors, NeitherVerbRunsTheTaskOrBlocksHoweverLongTheQueue) {
  static thread_local bool in_call = false;
  Gate gate;
  int executors = 0;
  on_every_executor([&](Executor& executor) {
    const auto body = [&] {
      if (!in_call) gate.wait(), ++ran;
    };
    in_call = true;
    for (int i = 0; i < 5000; ++i) {
      executor.post(body);
      executor.launch(body);
    }
    in_call = false;
    if (++executors == 5) gate.open();
  });
  EXPECT_EQ(ran, 5 * 10'000);
}

TEST_P(Executors, CopyingACallableMayPostToTheSameExecutor) {
  struct PostsWhenCopied {  // NOLINT(*-special-member-functions): only ever copied
    PostsWhenCopied(Executor& to, std::atomic<int>& calls) : executor(&to), count(&calls) {}
    PostsWhenCopied(const PostsWhenCopied& other) : executor(other.executor), count(other.count) {
      executor->post([calls = count] { ++*calls; });
    }
    void operator()() const { ++*count; }
    Executor* executor;
    std::atomic<int>* count;
  };
  on_every_executor([&](Executor& executor) { executor.post(PostsWhenCopied{executor, ran}); });
  EXPECT_EQ(ran, 5 * 2);
}

}  // namespace
}  // namespace takt::test
