// Work that arrives while shutdown drains: what is finite runs, and what is endless is cut off.

#include <optional>
#include <stdexcept>

#include "contract.hpp"

namespace takt::test {
namespace {

TAKT_SUITE(LateWork, GameTest, 0, 8);
TAKT_SUITE(EndlessWork, ConfigTest, 0, 0);

// Has a task on `executor` call `body` once shutdown has begun.
void post_late(Executor& executor, std::function<void()> body) {
  executor.post(high, [own = std::move(body)] {
    await(this_task::should_yield);
    own();
  });
}

TEST_P(LateWork, ABatchOfAnySizeRunsOnEveryKindOfExecutor) {
  constexpr int batch = 20'000;
  render.start();
  TaskGroup group{scheduler};
  Pipe pipe{scheduler};
  std::atomic<int> ran = 0;
  const std::array<Executor*, 5> executors{&scheduler, &render, &game.local(), &group, &pipe};
  post_late(render, [&] {
    for (Executor* executor : executors) {
      const int count = executor == &render ? batch : batch / 10;
      for (int i = 0; i < count; ++i) executor->post([&] { ++ran; });
    }
  });
  scheduler.shutdown();
  EXPECT_EQ(ran, batch + 4 * batch / 10);
  EXPECT_EQ(log.text(), "");
}

TEST_P(LateWork, RecursionRunsToItsLeaves) {
  std::atomic<int> leaves = 0;
  const std::function<void(int)> split = [&](int depth) {
    if (depth == 0) ++leaves;
    for (int half = 0; half < 2 && depth != 0; ++half)
      scheduler.post([&, depth] { split(depth - 1); });
  };
  post_late(scheduler, [&] { split(10); });
  scheduler.shutdown();
  EXPECT_EQ(leaves, 1024);
}

TEST_P(LateWork, ATimeOutDoesNotBeatWorkThatCanFinish) {
  Task<std::size_t> first;
  post_late(scheduler, [&] {
    first = when_any(scheduler, delay(scheduler, 1h), scheduler.launch(let_others_run));
  });
  scheduler.shutdown();
  EXPECT_EQ(first.get(), 1U);
  EXPECT_EQ(log.text(), "");
}

Task<> tick(Scheduler& scheduler, Counter& ticks, [[maybe_unused]] Lifetime::Token token) {
  co_await resume_on(scheduler);
  for (;;) {
    ticks.add();
    co_await delay(scheduler, 1us);  // always due before the thread falls idle
  }
}

TEST_P(LateWork, PeriodicWorkEndsAtItsNextTimer) {
  Counter ticks;
  Lifetime frames;
  const std::array tickers{tick(scheduler, ticks, frames.token()),
                           tick(scheduler, ticks, frames.token())};
  const std::function<void()> again = [&] {
    scheduler.post(after(delay(scheduler, 1us)), std::ref(again));
  };
  again();
  await([&] { return game.pump(), ticks.value() > 10; });
  scheduler.shutdown();
  for (const Task<>& ticker : tickers) EXPECT_EQ(ticker.status(), Status::cancelled);
  EXPECT_EQ(frames.alive(), 0);
  EXPECT_EQ(log.count(LogLevel::warning, "shutdown cancelled"), 1);
}

TEST_P(LateWork, WhatIsCutOffIsCountedInOneWarning) {
  const Event never{scheduler};
  NamedThread unserved{scheduler, "Unserved"};
  scheduler.post(after(never), must_not_run);
  unserved.post(must_not_run);
  unserved.launch(must_not_run);
  post_late(scheduler, [&] { scheduler.post(background, must_not_run); });
  scheduler.shutdown();
  scheduler.shutdown();
  EXPECT_EQ(log.count(LogLevel::warning), 1);
  EXPECT_EQ(log.count(LogLevel::warning, "cancelled 4 tasks"), 1) << log.text();
}

TEST_P(LateWork, ACancellingShutdownOnlyNotesItsCount) {
  game.post(must_not_run);
  scheduler.shutdown({.cancel = true});
  EXPECT_EQ(log.count(LogLevel::warning), 0);
  EXPECT_EQ(log.count(LogLevel::info, "cancelled 1 task"), 1) << log.text();
}

TEST_P(LateWork, EventsAndTimersThatNoTaskFollowsAreNotWorthAWarning) {
  const Event quit{scheduler};
  const Task<> either = when_any(scheduler, quit, delay(scheduler, 1h));
  scheduler.shutdown();
  EXPECT_NE(either.status(), Status::pending);
  EXPECT_EQ(log.text(), "");
}

#if defined(__cpp_exceptions)
// The fixture fails the test if anything reaches `Config::on_error`.
TEST_P(LateWork, ShutdownsOwnCancelledEscapesAPostedTaskQuietly) {
  NamedThread debugged{scheduler, "Debugged", {.catch_exceptions = false}};
  debugged.start();
  render.start();
  const Event never{scheduler};
  std::optional<TaskGroup> group{scheduler};
  Pipe pipe{scheduler};
  std::atomic<int> ran_afterwards = 0;
  for (Executor* executor :
       std::array<Executor*, 6>{&scheduler, &*group, &pipe, &game, &render, &debugged}) {
    post_late(*executor, [&] { scheduler.launch(background, must_not_run).get(); });
    executor->post([&] { ++ran_afterwards; });
  }
  scheduler.post([&] { never.get(); });
  scheduler.shutdown();
  group.reset();
  EXPECT_EQ(ran_afterwards, 6);
  EXPECT_TRUE(render.healthy());
}

TAKT_SUITE(EscapedAtTheEnd, ConfigTest, 0, 2);

TEST_P(EscapedAtTheEnd, WhatShutdownDidNotCauseStillReachesTheHandler) {
  std::atomic<int> reported = 0;
  Config settings = config();
  settings.on_error = [&](const std::exception_ptr&) { ++reported; };
  Scheduler scheduler{settings};
  NamedThread game{scheduler, "Game"};
  game.attach();
  scheduler.post([&] {
    const Task<> dropped = Event{scheduler};
    dropped.get();
  });
  await([&] { return game.pump(), reported == 1; });
  post_late(scheduler, [&] {
    scheduler.post(background, must_not_run);
    throw std::range_error{"boom"};
  });
  scheduler.shutdown();
  EXPECT_EQ(reported, 2);
}

TEST_P(EscapedAtTheEnd, ByDefaultACancelledFromADestroyedNamedThreadOrEventIsOnlyLogged) {
  Config settings = config();
  settings.on_error = nullptr;
  Scheduler scheduler{settings};
  {
    NamedThread game{scheduler, "Game"};
    const Event quit{scheduler};
    for (const Task<>& task : {game.fence(), Task<>{quit}}) scheduler.post([task] { task.get(); });
  }
  NamedThread pumper{scheduler, "Pumper"};
  pumper.attach();
  await([&] { return pumper.pump(), log.count(LogLevel::warning, "ended early") == 2; });
  scheduler.shutdown();
  EXPECT_EQ(log.count(LogLevel::warning, "ended early"), 2);
}
#endif

// Each kind pauses in every round, so that the seconds which shutdown allows it cost little CPU.
class EndlessProgram {
 public:
  explicit EndlessProgram(Config settings) : scheduler_(std::move(settings)) {}

  std::vector<Task<>> start() {
    audio_.start();
    render_.start();
    bounce(audio_, render_);
    for (Executor* executor : std::array<Executor*, 3>{&scheduler_, &group_, &pipe_})
      bounce(*executor, *executor);
    return {hop(scheduler_), poll(scheduler_, wake_), retry(scheduler_)};
  }
  void shut_down() { scheduler_.shutdown(); }

 private:
  static void bounce(Executor& here, Executor& there) {
    here.post([&here, &there] {
      let_others_run();
      bounce(there, here);  // NOLINT(*-suspicious-call-argument): it goes back
    });
  }
  static Task<> hop(Scheduler& scheduler) {
    for (;; let_others_run()) co_await resume_on(scheduler);
  }
  // Once shutdown has cancelled `wake`, each of these has ended before it is awaited.
  static Task<> poll(Scheduler& scheduler, Event wake) {
    for (;; let_others_run()) co_await when_any(scheduler, wake, delay(scheduler, 1h));
  }
  static Task<> retry(Scheduler& scheduler) {
    const Task<> timer = delay(scheduler, 1h);
    for (;; let_others_run()) {
#if defined(__cpp_exceptions)
      try {
        co_await timer;
      } catch (const Cancelled&) {  // NOLINT(bugprone-empty-catch): it tries again
      }
#else
      co_await timer;
#endif
    }
  }

  Scheduler scheduler_;
  NamedThread audio_{scheduler_, "Audio"};
  NamedThread render_{scheduler_, "Render"};
  TaskGroup group_{scheduler_};
  Pipe pipe_{scheduler_};
  Event wake_{scheduler_};
};

// The worker counts run side by side, as each takes the whole time that a chain is allowed.
TEST_P(EndlessWork, OfEveryKindIsCutOffAndLogged) {
  on_foreign_threads(3, [](int count) {
    LogCollector own_log;
    EndlessProgram program{{.workers = count, .log = own_log.sink()}};
    const std::vector<Task<>> coroutines = program.start();
    program.shut_down();
    for (const Task<>& task : coroutines) EXPECT_EQ(task.status(), Status::cancelled);
    EXPECT_EQ(own_log.count(LogLevel::warning, "seemed endless"), 1);
  });
}

}  // namespace
}  // namespace takt::test
