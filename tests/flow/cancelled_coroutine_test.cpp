// A coroutine that is cancelled, or meets shutdown, ends as soon as no task can be using its frame.

#include <optional>

#include "contract/contract.hpp"

namespace takt::test {
namespace {

TAKT_SUITE(CancelledCoroutine, GameTest, 0, 8);
TAKT_SUITE(ForeignAwait, ConfigTest, 0, 8);
TAKT_SUITE(AlternatingChain, ConfigTest, 1, 1);

/// Keeps `token` in its frame while it awaits.
Task<> await_with(Scheduler& /*scheduler*/, Task<> awaited,
                  [[maybe_unused]] Lifetime::Token token) {
  co_await awaited;
}

TEST_P(CancelledCoroutine, EndsAtOnceBehindAnyCombinationOfEventsAndTimers) {
  Scheduler other{{.workers = 0}};
  const Event a{scheduler};
  const Event b{scheduler};
  const Event foreign{other};
  const Task<> ended = scheduler.launch(nothing);
  ended.wait();
  for (const Task<>& awaited : std::vector<Task<>>{
           when_any(scheduler, a, delay(scheduler, 1h)), when_all(scheduler, a, b),
           when_all(scheduler, ended, a), when_any(scheduler, when_all(scheduler, a, b), foreign),
           when_all(other, foreign, a), foreign}) {
    Lifetime frame;
    const Task<> task = await_with(scheduler, awaited, frame.token());
    task.cancel();
    EXPECT_EQ(task.status(), Status::cancelled);
    EXPECT_EQ(frame.alive(), 0);
    EXPECT_EQ(awaited.status(), Status::pending);
  }
}

TEST_P(CancelledCoroutine, OutlivesEachBodyInACombinationButNotItsEvents) {
  const Event never{scheduler};
  const std::array go{Event{scheduler}, Event{scheduler}, Event{scheduler}};
  Lifetime frame;
  std::atomic<int> saw_frame = 0;
  const auto user = [&](const Event& first) {  // no handle to it is kept
    return scheduler.launch(after(first), [&] { saw_frame += frame.alive(); });
  };
  const Task<> all =
      when_all(scheduler, user(go[0]), never, when_all(scheduler, user(go[1]), user(go[2]), never));
  const Task<> task = await_with(scheduler, all, frame.token());
  for (const std::size_t index : {2U, 0U, 1U}) {
    task.cancel();
    EXPECT_EQ(task.wait_for(1ms), Status::pending);
    go.at(index).trigger();
  }
  EXPECT_EQ(task.wait(), Status::cancelled);
  EXPECT_EQ(saw_frame, 3);
  EXPECT_EQ(all.status(), Status::pending);
}

TEST_P(CancelledCoroutine, EndsWhenCancellingRacesWithTheLastBody) {
  const Event never{scheduler};
  for (int round = 0; round < 500; ++round) {
    Lifetime frames;
    const Task<> body = scheduler.launch([round] { jitter(round); });
    const Task<> all = when_all(scheduler, body, never);
    const std::array tasks{await_with(scheduler, all, frames.token()),
                           await_with(scheduler, all, frames.token())};
    if (round % 5 == 0) body.cancel();
    for (const Task<>& task : tasks) task.cancel();
    for (const Task<>& task : tasks) ASSERT_EQ(task.wait(), Status::cancelled);
    ASSERT_EQ(frames.alive(), 0);
  }
}

TEST_P(CancelledCoroutine, EndsIfItWasCancelledBeforeItsAwait) {
  const Event never{scheduler};
  Task<> task;
  const auto body = [&](Scheduler& own) -> Task<> {
    co_await resume_on(game);
    task.cancel();
    co_await when_all(own, never, delay(own, 1h));
    must_not_run();
  };
  task = body(scheduler);
  EXPECT_EQ(task.wait(), Status::cancelled);
}

TEST_P(ForeignAwait, ShutdownEndsTheCoroutineAndLeavesTheOthersEvent) {
  Scheduler other{{.workers = 1}};
  const Event later{other};
  Lifetime frames;
  std::vector<Task<>> tasks;
  {
    Scheduler scheduler{config()};
    tasks = {await_with(scheduler, later, frames.token()),
             await_with(scheduler, when_all(scheduler, later), frames.token())};
  }
  for (const Task<>& task : tasks) EXPECT_EQ(task.status(), Status::cancelled);
  EXPECT_EQ(frames.alive(), 0);
  EXPECT_EQ(later.status(), Status::pending);
  EXPECT_EQ(log.count(LogLevel::warning, "shutdown cancelled"), 1);
}

TEST_P(ForeignAwait, TheFrameOutlivesItsSchedulerWhileTheOthersTaskMayUseIt) {
  Scheduler other{{.workers = 1}};
  const Event later{other};
  Lifetime frame;
  Task<int> user;
  const auto body = [&](Scheduler& own, Lifetime::Token) -> Task<> {
    const TaskGroup group{own};
    const Graph graph{own};
    const std::vector<int> numbers = in_order(3);
    const auto read = [&numbers] { return numbers.back(); };
    user = other.launch(after(later), read);
    co_await user;
    must_not_run();
  };
  Task<> task;
  {
    Scheduler scheduler{config()};
    task = body(scheduler, frame.token());
  }
  EXPECT_EQ(task.status(), Status::cancelled);
  EXPECT_EQ(frame.alive(), 1);
  later.trigger();
  EXPECT_EQ(user.get(), 2);
  other.shutdown();
  EXPECT_EQ(frame.alive(), 0);
}

TEST_P(AlternatingChain, IsCancelledOnASmallStackHoweverLong) {
  Config settings = config();
  settings.stack_size = std::size_t{256} * 1024;
  Scheduler even{settings};
  Scheduler odd{{.workers = 1, .stack_size = settings.stack_size}};
  for (const bool has_coroutines : {false, true}) {
    Lifetime frames;
    const Event first{even};
    Task<> last = first;
    for (int i = 0; i < 10'000; ++i) {
      Scheduler& on = i % 2 == 0 ? even : odd;
      last = has_coroutines && i % 3 != 0 ? await_with(on, last, frames.token())
                                          : on.launch(after(last), must_not_run);
    }
    even.post([first] { first.cancel(); });
    EXPECT_EQ(watch(last), Status::cancelled);
    EXPECT_EQ(frames.alive(), 0);
  }
}

}  // namespace
}  // namespace takt::test
