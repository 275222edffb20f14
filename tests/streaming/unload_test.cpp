// Groups of any tasks, and cancellation that reaches the task that a coroutine awaits.

#include "streaming/streaming.hpp"

namespace takt::test {
namespace {

TAKT_SUITE(GroupAdd, GameTest, 0, 8);
TAKT_SUITE(Unload, GameTest, 0, 8);

Task<> await_borrowed(Scheduler& /*scheduler*/, const Task<>& borrowed) { co_await borrowed; }

TEST_P(GroupAdd, WaitsForAnyTaskAndReturnsIt) {
  Scheduler other{{.workers = 1}};
  Pipe pipe{scheduler};
  TaskGroup group{scheduler};
  const Task<int> piped = group.add(pipe.launch([] { return 7; }));
  const Task<> command = game.launch(nothing);
  const Task<> foreign = group.add(other.launch(after(piped), nothing));
  group.add(command);
  group.add(Task<>{});
  EXPECT_EQ(group.wait(), Status::done);
  for (const Task<>& task : {Task<>{piped}, command, foreign})
    EXPECT_EQ(task.status(), Status::done);
  EXPECT_EQ(group.add(piped).get(), 7);
}

TEST_P(GroupAdd, CancelsThoseOfAnySchedulerAndThoseAddedLater) {
  Scheduler other{{.workers = 0}};
  TaskGroup group{scheduler};
  const Event own = group.add(Event{scheduler});
  const Task<> foreign = group.add(other.launch(must_not_run));
  group.cancel();
  const Task<> late = group.add(other.launch(must_not_run));
  EXPECT_EQ(group.wait(), Status::cancelled);
  for (const Task<>& task : {Task<>{own}, foreign, late})
    EXPECT_EQ(task.status(), Status::cancelled);
}

TEST_P(Unload, OnlyTheReadInFlightFinishes) {
  Pipe disk{scheduler};
  PipeHolder in_flight{scheduler, disk};
  TaskGroup level{scheduler};
  for (int count = 0; count < 4000; ++count)
    level.add(await_made(scheduler, [&] { return disk.launch(background, must_not_run); }));
  level.cancel();
  EXPECT_EQ(level.wait(), Status::cancelled);
}

TEST_P(Unload, ACoroutinesOwnVariableDoesNotWantTheTask) {
  const Event never{scheduler};
  Pipe pipe{scheduler};
  for (Executor* executor : std::array<Executor*, 3>{&scheduler, &pipe, &render}) {
    Lifetime body;
    const Task<> load = await_own(
        scheduler, executor->launch(after(never), [token = body.token()] { must_not_run(); }));
    load.cancel();
    EXPECT_EQ(load.wait(), Status::cancelled);
    EXPECT_EQ(body.alive(), 0);
  }
}

TEST_P(Unload, AnotherHandleDependantOrGroupKeepsTheTask) {
  for (int keeper = 0; keeper < 4; ++keeper) {
    SCOPED_TRACE(keeper);
    const Event go{scheduler};
    TaskGroup group{scheduler};
    bool ran = false;
    Task<> read = scheduler.launch(after(go), [&] { ran = true; });
    Task<> other;
    if (keeper == 0) other = read;
    if (keeper == 1) other = scheduler.launch(after(read), nothing);
    if (keeper == 2) group.add(read);
    const Task<> load = keeper == 3 ? await_borrowed(scheduler, read)
                                    : await_own(scheduler, std::exchange(read, {}));
    load.cancel();
    go.trigger();
    EXPECT_EQ(load.wait(), Status::cancelled);
    EXPECT_TRUE(ran);
  }
}

TEST_P(Unload, ASharedTaskIsCancelledWithTheLastCoroutineThatAwaitsIt) {
  const Promise<> promise{scheduler};
  std::vector<Task<>> loads(200);
  for (Task<>& load : loads) load = await_own(scheduler, promise.task());
  for (const Task<>& load : loads) {
    EXPECT_FALSE(promise.cancel_requested());
    load.cancel();
  }
  EXPECT_TRUE(promise.cancel_requested());
  promise.set_value();
  for (const Task<>& load : loads) EXPECT_EQ(load.wait(), Status::cancelled);
}

TEST_P(Unload, TheFrameOutlastsThePrerequisitesOfTheCancelledTask) {
  const Promise<> read{scheduler};
  const Event never{scheduler};
  Lifetime frame;
  const Task<> load = await_made(
      scheduler, [&] { return scheduler.launch(after(read.task(), never), must_not_run); },
      frame.token());
  load.cancel();
  EXPECT_EQ(load.wait_for(1ms), Status::pending);
  EXPECT_EQ(frame.alive(), 1);
  read.set_value();
  EXPECT_EQ(load.wait(), Status::cancelled);
}

TEST_P(Unload, ItReachesTheUnwantedTasksOfACombination) {
  const std::array promises{Promise<>{scheduler}, Promise<>{scheduler}, Promise<>{scheduler}};
  const Task<> kept = promises[2].task();
  const Task<> load = await_made(scheduler, [&] {
    return when_all(scheduler, promises[0].task(),
                    when_all(scheduler, await_own(scheduler, promises[1].task()), kept));
  });
  load.cancel();
  EXPECT_TRUE(promises[0].cancel_requested());
  EXPECT_TRUE(promises[1].cancel_requested());
  EXPECT_FALSE(promises[2].cancel_requested());
  for (const Promise<>& promise : promises) promise.set_value();
  EXPECT_EQ(load.wait(), Status::cancelled);
}

Task<std::size_t> load_both(Scheduler& scheduler, TaskGroup& level, Pipe& disk) {
  const auto read = [] { return must_not_run(), std::size_t{1}; };
  const Task<std::size_t> mesh = level.add(disk.launch(background, read));
  const Task<std::size_t> texture = level.add(disk.launch(background, read));
  co_await when_all(scheduler, mesh, texture);
  co_return mesh.get() + texture.get();
}

TEST_P(Unload, ReadsThatHaveHandlesOfTheirOwnAreCancelledAsMembers) {
  Pipe disk{scheduler};
  const PipeHolder in_flight{scheduler, disk};
  TaskGroup level{scheduler};
  for (int count = 0; count < 100; ++count) level.add(load_both(scheduler, level, disk));
  level.cancel();
  EXPECT_EQ(level.wait(), Status::cancelled);
}

TEST_P(Unload, ItReachesAnotherSchedulersTaskAndAGraphsRun) {
  Scheduler other{{.workers = 0}};
  const Event never{scheduler};
  Graph graph{scheduler};
  graph.add({}, must_not_run);
  for (const Task<>& load : {await_own(scheduler, other.launch(must_not_run)),
                             await_own(scheduler, graph.launch(after(never)))}) {
    load.cancel();
    EXPECT_EQ(load.wait(), Status::cancelled);
  }
}

TEST_P(Unload, ItReachesATaskThatIsAwaitedAfterTheCancellation) {
  const Promise<> promise{scheduler};
  Task<> load;
  const auto cancel_then_read = [&] {
    load.cancel();
    return promise.task();
  };
  const auto body = [](NamedThread& thread, std::function<Task<>()> make) -> Task<> {
    co_await resume_on(thread);
    co_await make();
  };
  load = body(game, cancel_then_read);
  game.pump();
  EXPECT_TRUE(promise.cancel_requested());
  promise.set_value();
  EXPECT_EQ(load.wait(), Status::cancelled);
}

TEST_P(Unload, ItReachesThroughAnyNumberOfCoroutines) {
  const Event never{scheduler};
  const Task<> load = nest(scheduler, scheduler.launch(after(never), must_not_run), 30'000);
  load.cancel();
  EXPECT_EQ(load.wait(), Status::cancelled);
}

}  // namespace
}  // namespace takt::test
