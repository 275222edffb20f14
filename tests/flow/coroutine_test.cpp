#include <cstdint>
#include <stdexcept>

#include "contract/contract.hpp"
#include "support/misuse.hpp"

namespace takt::test {
namespace {

TAKT_SUITE(Coroutines, GameTest, 0);
TAKT_SUITE(CoroutinesOnWorkers, SchedulerTest, 1);

/// Keeps `token` in its frame while it awaits.
Task<> hold(Scheduler& /*scheduler*/, Task<> awaited, [[maybe_unused]] Lifetime::Token token) {
  co_await awaited;
}

Task<int> fibonacci(Scheduler& scheduler, int n) {
  if (n < 2) co_return n;
  co_await resume_on(scheduler);
  const Task<int> left = fibonacci(scheduler, n - 1);
  const int right = co_await fibonacci(scheduler, n - 2);
  co_return (co_await left) + right;
}

TEST_P(Coroutines, StartAtOnceOnTheirCaller) {
  const auto task = [](Scheduler&) -> Task<std::thread::id> { co_return here(); }(scheduler);
  EXPECT_EQ(task.status(), Status::done);
  EXPECT_EQ(task.get(), here());
}

TEST_P(Coroutines, AwaitEachOther) { EXPECT_EQ(fibonacci(scheduler, 12).get(), 144); }

TEST_P(Coroutines, MayBeLambdasOrMembersWithTheSchedulerAnywhere) {
  struct Loader {
    int base;
    [[nodiscard]] Task<int> load(int offset, NamedThread& thread) const {
      co_await resume_on(thread);
      co_return base + offset;
    }
  };
  const Loader loader{40};
  const auto capturing = [&loader](Scheduler& own) -> Task<int> {
    co_await resume_on(own);
    co_return loader.base;
  };
  const auto generic = [](auto value, auto& own) -> Task<int> {
    co_await resume_on(own);
    co_return value;
  };
  EXPECT_EQ(loader.load(2, render).get(), 42);
  EXPECT_EQ(capturing(scheduler).get(), 40);
  EXPECT_EQ(generic(7, scheduler).get(), 7);
}

TEST_P(Coroutines, MoveFromATemporaryAndReferToAVariable) {
  const auto body = [](Scheduler& own) -> Task<std::unique_ptr<int>> {
    const auto make = [] { return std::make_unique<int>(21); };
    const auto kept = own.launch(make);
    const std::unique_ptr<int>& shared = co_await kept;
    EXPECT_EQ(&shared, &kept.get());
    std::unique_ptr<int> sum = co_await own.launch(make);
    *sum += *shared;
    co_return sum;
  };
  EXPECT_EQ(*body(scheduler).get(), 42);
}

TEST_P(Coroutines, GiveResultsOfAnyAlignment) {
  struct alignas(256) Wide {
    int value;
  };
  const auto task = [](Scheduler&) -> Task<Wide> { co_return Wide{3}; }(scheduler);
  EXPECT_EQ(reinterpret_cast<std::uintptr_t>(&task.get()) % alignof(Wide), 0U);
  EXPECT_EQ(task.get().value, 3);
}

TEST_P(Coroutines, ResumeOnTheNamedThreadOnWhichTheyWereSuspended) {
  render.start();
  const auto body = [this](Scheduler& own) -> Task<> {
    co_await delay(own, 1ms);
    EXPECT_TRUE(game.is_current());
    co_await resume_on(render);
    EXPECT_TRUE(render.is_current());
    co_await own.launch(let_others_run);
    EXPECT_TRUE(render.is_current());
  };
  EXPECT_EQ(body(scheduler).wait(), Status::done);
}

TEST_P(Coroutines, KeepTheirFramesInTheSchedulersMemory) {
  constexpr std::size_t size = 100'000;
  const auto body = [](Scheduler&, Task<> awaited) -> Task<int> {
    std::array<volatile char, size> buffer{};
    co_await awaited;
    co_return buffer.back();
  };
  const Event event{scheduler};
  const std::size_t before = memory.live_bytes();
  std::array<Task<>, 50> tasks;
  for (Task<>& task : tasks) task = body(scheduler, event);
  EXPECT_GE(memory.live_bytes(), before + tasks.size() * size);
  event.trigger();
  EXPECT_EQ(when_all(scheduler, tasks).wait(), Status::done);
}

TEST_P(Coroutines, AreDestroyedBeforeTheirTaskEnds) {
  Lifetime lifetime;
  const Task<> task = hold(scheduler, delay(scheduler, 1ms), lifetime.token());
  EXPECT_EQ(scheduler.launch(after(task), [&] { return lifetime.alive(); }).get(), 0);
}

TEST_P(Coroutines, AreDestroyedIfTheyCanNeverResume) {
  Lifetime lifetime;
  const Event never{scheduler};
  const Task<> behind_a_dropped_event = hold(scheduler, Event{scheduler}, lifetime.token());
  EXPECT_EQ(behind_a_dropped_event.wait(), Status::cancelled);
  hold(scheduler, never, lifetime.token()).cancel();
  {
    NamedThread unserved{scheduler, "Audio"};
    [](NamedThread& thread, Lifetime::Token) -> Task<> {
      co_await resume_on(thread);
      must_not_run();
    }(unserved, lifetime.token());
    EXPECT_EQ(lifetime.alive(), 1);
  }
  EXPECT_EQ(lifetime.alive(), 0);
  hold(scheduler, never, lifetime.token());
  scheduler.shutdown();
  EXPECT_EQ(lifetime.alive(), 0);
}

TEST_P(Coroutines, OutliveATaskThatMayUseTheirVariablesEvenIfCancelled) {
  Lifetime lifetime;
  const Event go{scheduler};
  const auto user = scheduler.launch(after(go), [&] { return lifetime.alive(); });
  const Task<> task = hold(scheduler, user, lifetime.token());
  task.cancel();
  go.trigger();
  EXPECT_EQ(task.wait(), Status::cancelled);
  EXPECT_EQ(user.get(), 1);
  EXPECT_EQ(lifetime.alive(), 0);
}

TEST_P(Coroutines, AwaitTasksOfAnotherScheduler) {
  Scheduler other{{.workers = 1}};
  Lifetime lifetime;
  EXPECT_EQ(hold(scheduler, other.launch(let_others_run), lifetime.token()).wait(), Status::done);
}

TEST_P(CoroutinesOnWorkers, HoldNoThreadWhileSuspended) {
  Lifetime lifetime;
  const Event event{scheduler};
  std::vector<Task<>> tasks(1000);
  for (Task<>& task : tasks) task = hold(scheduler, event, lifetime.token());
  BusyWorkers{scheduler}.release();
  EXPECT_EQ(std::ssize(scheduler.threads()), workers());
  event.trigger();
  EXPECT_EQ(watch(when_all(scheduler, tasks)), Status::done);
}

#if defined(__cpp_exceptions)
TEST_P(Coroutines, CanCatchFailureAndCancellation) {
  const auto outcome = [](Scheduler&, Task<> awaited) -> Task<Status> {
    try {
      co_await awaited;
    } catch (const Cancelled&) {
      co_return Status::cancelled;
    } catch (const std::range_error&) {
      co_return Status::failed;
    }
    co_return Status::done;
  };
  const Task<> fails = scheduler.launch([] { throw std::range_error{"boom"}; });
  const Task<> timer = delay(scheduler, 1h);
  const auto interrupted = outcome(scheduler, timer);
  timer.cancel();
  EXPECT_EQ(outcome(scheduler, fails).get(), Status::failed);
  EXPECT_EQ(interrupted.get(), Status::cancelled);
  EXPECT_EQ(outcome(scheduler, {}).get(), Status::done);
}

TEST_P(Coroutines, CannotMoveToAnotherScheduler) {
  Scheduler other{{.workers = 0}};
  const auto body = [&other](Scheduler&) -> Task<> { co_await resume_on(other); };
  TAKT_EXPECT_MISUSE(body(scheduler).get(), "another scheduler");
}
#endif

class SmallStackTest : public ConfigTest {
 protected:
  Config small_stacks() {
    Config settings = config();
    settings.stack_size = std::size_t{256} * 1024;
    return settings;
  }

  Scheduler scheduler{small_stacks()};
};
TAKT_SUITE(CoroutinesOnSmallStacks, SmallStackTest, 1, 1);

TEST_P(CoroutinesOnSmallStacks, AwaitAMillionTimes) {
  const auto body = [](Scheduler& own) -> Task<int> {
    co_await resume_on(own);
    const auto ended = own.launch([] { return 1; });
    int sum = 0;
    const auto one = [] { return 1; };
    for (int i = 0; i < 100'000; ++i) sum += co_await own.launch(one);
    for (int i = 0; i < 100'000; ++i) sum += co_await fibonacci(own, 1);
    for (int i = 0; i < 800'000; ++i) sum += co_await ended;
    co_return sum;
  };
  const auto task = body(scheduler);
  watch(task);
  EXPECT_EQ(task.get(), 1'000'000);
  EXPECT_LT(memory.live_bytes(), 4'000'000U);
}

TEST_P(CoroutinesOnSmallStacks, EndInALongChainEitherWay) {
  for (const Status status : {Status::done, Status::cancelled}) {
    Lifetime lifetime;
    const Event event{scheduler};
    Task<> last = event;
    for (int i = 0; i < 3000; ++i) last = hold(scheduler, last, lifetime.token());
    scheduler.post([=] { status == Status::done ? event.trigger() : event.cancel(); });
    EXPECT_EQ(watch(last), status);
    EXPECT_EQ(lifetime.alive(), 0);
  }
}

TEST_P(CoroutinesOnSmallStacks, EndInALongChainOnAThreadThatHasGone) {
  Lifetime lifetime;
  const Event event{scheduler};
  Task<> last = event;
  {
    NamedThread game{scheduler, "Game"};
    game.attach();
    for (int i = 0; i < 3000; ++i) last = hold(scheduler, last, lifetime.token());
  }
  scheduler.post([=] { event.trigger(); });
  EXPECT_EQ(watch(last), Status::cancelled);
  EXPECT_EQ(lifetime.alive(), 0);
}

}  // namespace
}  // namespace takt::test
