// Where exceptions go. Only this file throws, so a build without exceptions leaves it out.

#if defined(__cpp_exceptions)

#include <gmock/gmock.h>

#include <algorithm>
#include <memory>
#include <new>
#include <optional>
#include <stdexcept>
#include <string>

#include "contract.hpp"
#include "support/misuse.hpp"

namespace takt::test {
namespace {

class Boom : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

void boom() { throw Boom{"boom"}; }

testing::AssertionResult fails_with_boom(const Task<>& task) {
  if (task.wait() != Status::failed) return testing::AssertionFailure() << "it did not fail";
  return throws<Boom>("boom", [&] { task.get(); });
}

TAKT_SUITE(Failure, GameTest, 0);
TAKT_SUITE(FailureWithWorkers, GameTest, 1);
TAKT_SUITE(Crash, GameTest, 0);
TAKT_SUITE(OutOfMemory, ConfigTest, 0);

TEST_P(Failure, DependantsFailWithTheSameExceptionAndOthersRun) {
  Lifetime capture;
  const Task<int> a = scheduler.launch([token = capture.token()] { return boom(), 1; });
  const Task<> b = render.launch(after(a), [token = capture.token()] { must_not_run(); });
  const Task<> c = scheduler.launch(nothing);
  EXPECT_TRUE(fails_with_boom(when_all(scheduler, c, b)));
  EXPECT_EQ(capture.alive(), 0);
  EXPECT_THROW(a.get(), Boom);
  EXPECT_TRUE(fails_with_boom(b));
  EXPECT_TRUE(fails_with_boom(scheduler.launch(after(b), must_not_run)));
  EXPECT_EQ(c.status(), Status::done);
  EXPECT_EQ(when_any(scheduler, a).get(), 0U);
}

TEST_P(Failure, ADependantFailsOnlyOnceAllItsPrerequisitesHaveEnded) {
  const Event other{scheduler};
  const Task<> failed = scheduler.launch(boom);
  const Task<> dependant = scheduler.launch(after(failed, other), must_not_run);
  failed.wait();
  EXPECT_EQ(dependant.wait_for(1ms), Status::pending);
  other.trigger();
  EXPECT_TRUE(fails_with_boom(dependant));
}

TEST_P(Failure, PrerequisitesMayFailTogether) {
  for (int round = 0; round < 50; ++round) {
    const std::array failing{scheduler.launch(boom), scheduler.launch(boom),
                             scheduler.launch(boom)};
    ASSERT_EQ(scheduler.launch(after(failing), must_not_run).wait(), Status::failed);
  }
}

TEST_P(Failure, AChildFailsItsParentAndAFailedParentStillWaitsForItsChildren) {
  EXPECT_TRUE(fails_with_boom(
      scheduler.launch([&] { this_task::complete_after(scheduler.launch(boom)); })));
  const Event child{scheduler};
  const Task<> parent = game.launch([&] {
    this_task::complete_after(child);
    boom();
  });
  game.pump();
  EXPECT_EQ(parent.status(), Status::pending);
  child.trigger();
  EXPECT_TRUE(fails_with_boom(parent));
}

TEST_P(Failure, GetThrowsCancelledForACancelledTask) {
  const Task<int> task = scheduler.launch(after(Event{scheduler}), [] { return 1; });
  EXPECT_THROW(task.get(), Cancelled);
  EXPECT_THROW(Task<>{task}.get(), Cancelled);
}

TEST_P(Failure, CancelledNamesTheTaskEvenOnceItsNameAndSchedulerHaveGone) {
  auto name = std::make_unique<std::string>("load the level");
  std::optional<Scheduler> own{Config{.workers = 0}};
  const Task<> task = own->launch({.name = name->c_str()}, after(Event{*own}), nothing);
  const auto get = [&task] { task.get(); };
  own.reset();
  name.reset();
  EXPECT_THAT(get, testing::ThrowsMessage<Cancelled>(testing::HasSubstr("\"load the level\"")));
}

TEST_P(Failure, ACallableThatCannotBeCopiedLeavesNoTrace) {
  struct ThrowsWhenCopied {  // NOLINT(*-special-member-functions): only ever copied
    ThrowsWhenCopied() = default;
    ThrowsWhenCopied(const ThrowsWhenCopied& /*other*/) { boom(); }
    void operator()() const { must_not_run(); }
  };
  const Event event{scheduler};
  TaskGroup group{scheduler};
  for (Executor* executor : std::array<Executor*, 3>{&scheduler, &group, &game}) {
    EXPECT_THROW(executor->post(ThrowsWhenCopied{}), Boom);
    EXPECT_THROW(executor->launch(after(event), ThrowsWhenCopied{}), Boom);
    EXPECT_EQ(executor->launch(nothing).wait(), Status::done);
  }
  EXPECT_EQ(group.wait(), Status::done);
}

TEST_P(Failure, AGroupRethrowsOnePostedExceptionOnceAllMembersHaveEnded) {
  TaskGroup group{scheduler};
  Lifetime capture;
  for (int i = 0; i < 20; ++i) group.post([token = capture.token()] { boom(); });
  EXPECT_THROW(group.wait(), Boom);
  EXPECT_EQ(capture.alive(), 0);
  EXPECT_EQ(group.wait(), Status::done);
}

TEST_P(Failure, ALaunchedMemberKeepsItsExceptionAndFailsTheGroup) {
  TaskGroup group{scheduler};
  const Task<> member = group.launch(boom);
  group.post(after(Event{scheduler}), must_not_run);
  EXPECT_EQ(group.wait(), Status::failed);
  EXPECT_TRUE(fails_with_boom(member));
}

TEST_P(Failure, LoopsThrowAndStayUsable) {
  const auto body = [](Chunk chunk) { return chunk.end == 1000 ? boom() : nothing(), 0; };
  EXPECT_THROW(parallel_for_chunks(scheduler, 1000, body), Boom);
  EXPECT_THROW(parallel_reduce(scheduler, 1000, 0, body, std::plus<>{}), Boom);
  EXPECT_TRUE(fails_with_boom(launch_for(scheduler, 1000, body)));
  EXPECT_TRUE(fails_with_boom(
      launch_for(scheduler, after(scheduler.launch(boom)), 10, [](Chunk) { must_not_run(); })));
}

TEST_P(Failure, AJoinRunsEveryBranchAndRethrowsTheEarliest) {
  for (int round = 0; round < 50; ++round) {
    std::atomic<int> ran = 0;
    const auto fine = [&] { ++ran; };
    const auto late = [&] { ++ran, throw std::logic_error{"late"}; };
    const auto early = [&] { ++ran, jitter(round * 13), boom(); };
    EXPECT_THROW(join(scheduler, early, fine, late), Boom);
    EXPECT_THROW(join(scheduler, fine, early, late), Boom);
    ASSERT_EQ(ran, 6);
  }
}

TEST_P(FailureWithWorkers, ALoopThrowsOneExceptionOnceItsRunningChunksHaveEnded) {
  Counter begun;
  std::atomic<int> ended = 0;
  const auto both_throw = [&, caller = here()](std::size_t) {
    begun.add();
    begun.await(2);
    if (here() != caller) let_others_run();
    ++ended;
    boom();
  };
  EXPECT_THROW(parallel_for(scheduler, {.grain = 1}, 2, both_throw), Boom);
  EXPECT_EQ(ended, 2);
}

class OnErrorTest : public ConfigTest {
 protected:
  Config counting_errors() {
    Config settings = config();
    settings.on_error = [this](const std::exception_ptr& error) {
      EXPECT_THROW(std::rethrow_exception(error), Boom);
      ++errors;
    };
    return settings;
  }

  std::atomic<int> errors = 0;
  Scheduler scheduler{counting_errors()};
};
TAKT_SUITE(OnError, OnErrorTest, 0);

TEST_P(OnError, GetsWhatEscapesAPostedTaskButNotALaunchedOne) {
  scheduler.post(boom);
  scheduler.post(after(scheduler.launch(nothing)), boom);
  scheduler.launch(boom);
  scheduler.shutdown();
  EXPECT_EQ(errors, 2);
}

TEST_P(OnError, GetsWhatEscapesACommandOnAThreadThatWasNotStarted) {
  NamedThread game{scheduler, "Game"};
  NamedThread render{scheduler, "Render", {.fallback = &game}};
  game.attach();
  game.post(boom);
  render.post(boom);
  game.post(nothing);
  EXPECT_EQ(game.pump().ran, 3U);
  EXPECT_EQ(errors, 2);
  EXPECT_TRUE(game.healthy() && render.healthy());
}

TEST_P(OnError, GetsWhatNoWaitOfAGroupRethrew) {
  TaskGroup{scheduler}.post(boom);
  EXPECT_EQ(errors, 1);
}

TEST(OnErrorDeathTest, ByDefaultItPrintsAndTerminates) {
  EXPECT_DEATH_IF_SUPPORTED(Scheduler{{.workers = 1}}.post(boom), "boom");
}

TEST(CrashDeathTest, AnExceptionCanBeLeftUncaughtForADebugger) {
  const auto crash = [] {
    Scheduler scheduler{{.workers = 0}};
    NamedThread render{scheduler, "Render", {.catch_exceptions = false}};
    render.start();
    render.post(boom);
    render.fence().wait();
  };
  EXPECT_DEATH_IF_SUPPORTED(crash(), "");
}

TEST_P(Crash, QueuedAndLaterTasksFailUntilTheThreadIsRevived) {
  for (Executor* queue : std::array<Executor*, 2>{&render, &render.local()}) {
    render.start();
    EXPECT_TRUE(render.healthy());
    EXPECT_EQ(render.fence().wait(), Status::done);
    Gate gate;
    Lifetime capture;
    const Event event{scheduler};
    queue->post([&] { gate.wait(), boom(); });
    gate.await_arrivals();
    render.post([token = capture.token()] { must_not_run(); });
    const Task<> queued = render.launch(must_not_run);
    const Task<> held = render.local().launch(after(event), must_not_run);
    gate.open();

    EXPECT_TRUE(fails_with_boom(queued));
    EXPECT_FALSE(render.healthy());
    EXPECT_EQ(render.error(), "boom");
    await([&] { return capture.alive() == 0; });
    event.trigger();
    EXPECT_TRUE(fails_with_boom(held));
    EXPECT_TRUE(fails_with_boom(scheduler.launch(after(render.fence()), must_not_run)));
  }
}

TEST_P(Crash, TheTextIsThereAsSoonAsTheFlagIs) {
  render.start();
  render.post([] { throw 42; });  // NOLINT(*-exception-baseclass)
  await([&] { return !render.healthy(); });
  EXPECT_NE(render.error(), "");
  render.stop();
  EXPECT_FALSE(render.healthy());
}

TEST_P(Crash, ALaunchedTaskKeepsItsExceptionAndTheThreadStaysHealthy) {
  render.start();
  EXPECT_TRUE(fails_with_boom(render.launch(boom)));
  EXPECT_EQ(render.fence().wait(), Status::done);
  EXPECT_TRUE(render.healthy());
}

TEST_P(Crash, AStopIsReleasedByIt) {
  render.start();
  render.post([] { let_others_run(), boom(); });
  render.stop();
  EXPECT_EQ(render.error(), "boom");
}

TEST_P(Crash, StartRethrowsWhatTheStartHookThrowsAndMayBeTriedAgain) {
  int tries = 0;
  NamedThread audio{scheduler, "Audio", {.on_start = [&] {
                      if (++tries == 1) boom();
                    }}};
  const Task<> queued = audio.launch(nothing);
  EXPECT_THROW(audio.start(), Boom);
  audio.start();
  EXPECT_EQ(queued.wait(), Status::done);
}

// Calls `submit`, and says whether memory sufficed.
bool fits(const std::function<void()>& submit) {
  try {
    submit();
    return true;
  } catch (const std::bad_alloc&) {
    return false;
  }
}

TEST_P(OutOfMemory, AVerbThrowsAndWhatWasAcceptedRunsOrVisiblyFails) {
  for (const std::size_t granted : {0U, 1U}) {
    Scheduler scheduler{config()};
    NamedThread game{scheduler, "Game"};
    game.attach();
    TaskGroup group{scheduler};
    const Event start{scheduler};
    BusyWorkers busy{scheduler};
    Lifetime capture;
    std::atomic<int> ran = 0;
    int accepted = 0;
    const auto body = [&] { return [&ran, token = capture.token()] { ++ran; }; };

    std::vector<Task<>> dependants;
    const auto submit_to = [&](Executor& executor) {
      executor.post(body());
      ++accepted;
      dependants.push_back(executor.launch(after(start), body()));
      ++accepted;
    };

    memory.fail_after(granted);
    for (Executor* executor : std::array<Executor*, 3>{&scheduler, &group, &game}) {
      while (fits([&] { submit_to(*executor); })) {
      }
    }
    start.trigger();
    busy.release();
    scheduler.shutdown();
    memory.stop_failing();
    // Queueing a dependant can itself need memory.
    EXPECT_EQ(ran + std::ranges::count(dependants, Status::failed, &Task<>::status), accepted);
    EXPECT_EQ(capture.alive(), 0);
  }
}

TEST_P(OutOfMemory, ASchedulerOrALoopEitherThrowsOrWorks) {
  bool worked = false;
  for (std::size_t granted = 0; !worked; granted += 1 + granted / 4) {
    memory.fail_after(granted);
    worked = fits([&] {
      Scheduler scheduler{config()};
      Tally tally{100};
      parallel_for(scheduler, {.grain = 1}, 100, [&](std::size_t i) { tally.visit(i); });
      EXPECT_TRUE(tally.each_once());
      scheduler.launch(after(scheduler.launch(nothing)), nothing).get();
    });
    ASSERT_EQ(memory.live_bytes(), 0U);
  }
}

}  // namespace
}  // namespace takt::test

#endif
