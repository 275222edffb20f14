#include <gmock/gmock.h>

#include <optional>
#include <stdexcept>
#include <string>

#include "streaming/streaming.hpp"
#include "support/misuse.hpp"

namespace takt::test {
namespace {

TAKT_SUITE(Promises, GameTest, 0, 8);
TAKT_SUITE(PromisesAtShutdown, ConfigTest, 0, 1);

TEST_P(Promises, TheValueReachesWaitersAndDependants) {
  const Promise<std::string> promise{scheduler};
  const Task<std::string> text = promise.task();
  const Task<std::size_t> size =
      scheduler.launch(after(text), [text] { return text.get().size(); });
  EXPECT_EQ(text.status(), Status::pending);
  const std::jthread outside{[promise] { EXPECT_TRUE(promise.set_value("bytes")); }};
  EXPECT_EQ(size.get(), 5U);
  EXPECT_FALSE(promise.set_value("again"));
  EXPECT_EQ(promise.task().get(), "bytes");
  EXPECT_EQ(text.get(), "bytes");
}

TEST_P(Promises, AMoveOnlyValueIsGivenOnce) {
  const Promise<std::unique_ptr<int>> promise{scheduler};
  promise.set_value(std::make_unique<int>(7));
  EXPECT_EQ(promise.task().wait(), Status::done);
  EXPECT_EQ(*promise.task().get(), 7);
  TAKT_EXPECT_MISUSE(std::ignore = promise.task(), "had taken the value");
}

TEST_P(Promises, OfRacingCopiesExactlyOneSettlesIt) {
  for (int round = 0; round < 50; ++round) {
    const Promise<int> promise{scheduler};
    std::atomic<int> winners = 0;
    on_foreign_threads(3, [&](int side) { winners += promise.set_value(side) ? 1 + side : 0; });
    EXPECT_EQ(winners, 1 + promise.task().get());
  }
}

TEST_P(Promises, CancelOnlyAsksAndDroppingTheLastCopyCancels) {
  std::optional<Promise<>> promise{std::in_place, scheduler};
  std::optional<Promise<>> copy = promise;
  const Task<> task = promise->task();
  EXPECT_FALSE(promise->cancel_requested());
  task.cancel();
  EXPECT_TRUE(copy->cancel_requested());
  promise.reset();
  EXPECT_EQ(task.status(), Status::pending);
  copy.reset();
  EXPECT_EQ(task.status(), Status::cancelled);
}

TEST_P(Promises, ACancelledCoroutineKeepsItsBufferUntilItIsSettled) {
  const Promise<> promise{scheduler};
  Lifetime buffer;
  const Task<> load = await_made(scheduler, [&] { return promise.task(); }, buffer.token());
  load.cancel();
  EXPECT_EQ(load.wait_for(1ms), Status::pending);
  EXPECT_TRUE(promise.cancel_requested());
  EXPECT_EQ(buffer.alive(), 1);
  promise.set_value();
  EXPECT_EQ(load.wait(), Status::cancelled);
  EXPECT_EQ(buffer.alive(), 0);
}

TEST_P(Promises, AWaitThatOneHoldsUpServesOtherCommands) {
  const Promise<int> promise{scheduler};
  game.post([promise] { promise.set_value(3); });
  EXPECT_EQ(promise.task().get(), 3);
}

TEST_P(Promises, AnyNumberMayBeDroppedByEachOthersDependants) {
  std::optional<Promise<>> first{std::in_place, scheduler};
  Task<> last = first->task();
  for (int count = 0; count < 30'000; ++count) {
    Promise<> next{scheduler};
    const Task<> before = std::exchange(last, next.task());
    scheduler.post(after(before), [own = std::move(next)] { must_not_run(); });
  }
  first.reset();
  EXPECT_EQ(last.wait(), Status::cancelled);
}

TEST_P(Promises, TheWaitReportNamesOne) {
  const Promise<> promise{scheduler, {.name = "fence"}};
  const std::jthread waiter{[task = promise.task()] { task.wait(); }};
  std::string report;
  await([&] { return (report = scheduler.explain_waits()).find("fence") != std::string::npos; });
  EXPECT_THAT(report, testing::HasSubstr("promise \"fence\".\n  Cause: nobody has settled it"));
  promise.set_value();
}

#if defined(__cpp_exceptions)
TEST_P(Promises, AnExceptionFailsItAndCancelledCancelsIt) {
  struct Explosive {
    explicit Explosive(int /*unused*/) { throw std::range_error{"made"}; }
  };
  const Promise<Explosive> made{scheduler};
  made.set_value(1);
  EXPECT_TRUE(throws<std::range_error>("made", [&] { made.task().get(); }));

  const Promise<std::string> given{scheduler};
  TAKT_EXPECT_MISUSE(given.set_exception(nullptr), "null");
  given.set_exception(std::make_exception_ptr(std::range_error{"given"}));
  EXPECT_TRUE(throws<std::range_error>("given", [&] { given.task().get(); }));

  const Promise<> called_off{scheduler};
  called_off.set_exception(std::make_exception_ptr(Cancelled{}));
  EXPECT_EQ(called_off.task().status(), Status::cancelled);
}
#endif

TEST_P(PromisesAtShutdown, ItAsksThemToCancelAndWaits) {
  for (const bool cancels : {false, true}) {
    Scheduler scheduler{config()};
    const Promise<int> promise{scheduler};
    const Task<> dependant = when_all(scheduler, promise.task());
    const std::jthread outside{[promise] {
      await([&] { return promise.cancel_requested(); });
      promise.set_value(1);
    }};
    scheduler.shutdown({.cancel = cancels});
    EXPECT_EQ(dependant.status(), Status::done);
  }
}

TEST_P(PromisesAtShutdown, OneThatIsNeverSettledKeepsTheFramesButNotShutdown) {
  std::optional<Promise<int>> promise;
  Lifetime buffer;
  Task<> load;
  {
    Scheduler scheduler{config()};
    promise.emplace(scheduler);
    load =
        await_made(scheduler, [&] { return nest(scheduler, promise->task(), 2); }, buffer.token());
  }
  EXPECT_EQ(load.status(), Status::cancelled);
  EXPECT_EQ(buffer.alive(), 1);
  EXPECT_FALSE(promise->set_value(1));
  EXPECT_EQ(buffer.alive(), 0);
}

TEST_P(PromisesAtShutdown, OneThatNothingDependsOnOrThatComesLateIsCancelled) {
  Scheduler scheduler{config()};
  const Promise<> early{scheduler};
  scheduler.shutdown();
  for (const Promise<>& promise : {early, Promise<>{scheduler}}) {
    EXPECT_TRUE(promise.cancel_requested());
    EXPECT_EQ(promise.task().status(), Status::cancelled);
  }
}

}  // namespace
}  // namespace takt::test
