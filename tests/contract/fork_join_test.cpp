// `join` and `TaskGroup`.

#include "contract.hpp"

namespace takt::test {
namespace {

TAKT_SUITE(Join, SchedulerTest, 0);
TAKT_SUITE(JoinWithWorkers, SchedulerTest, 1);
TAKT_SUITE(Groups, SchedulerTest, 0);
TAKT_SUITE(GroupsWithWorkers, SchedulerTest, 1);

int count_leaves(Scheduler& scheduler, int depth) {
  if (depth == 0) return 1;
  int left = 0;
  int right = 0;
  join(
      scheduler, [&] { left = count_leaves(scheduler, depth - 1); },
      [&] { right = count_leaves(scheduler, depth - 1); });
  return left + right;
}

TEST_P(Join, RunsEveryBranchOnceAndTheFirstOnTheCaller) {
  Tally tally{4};
  std::thread::id first_ran_on;
  join(
      scheduler, [&] { first_ran_on = here(), tally.visit(0); }, [&] { tally.visit(1); },
      [&] { tally.visit(2); },
      [&, owned = std::make_unique<std::size_t>(3)] { tally.visit(*owned); });
  EXPECT_TRUE(tally.each_once());
  EXPECT_EQ(first_ran_on, here());
}

TEST_P(Join, NestsAndWorksFromAnyThread) {
  const auto count = [&] { EXPECT_EQ(count_leaves(scheduler, 13), 8192); };
  NamedThread render{scheduler, "Render"};
  render.start();
  const Task<> others = when_all(scheduler, render.launch(count), scheduler.launch(count));
  race({count, count});
  others.wait();
}

TEST_P(Join, MayHaveMoreBranchesOpenThanADequeHolds) {
  constexpr int depth = 600;
  std::atomic<int> ran = 0;
  const std::function<void(int)> descend = [&](int level) {
    if (level == depth) return;
    for (int i = 0; i < 20; ++i) scheduler.post(nothing);
    join(scheduler, [&] { descend(level + 1); }, [&] { ++ran; });
  };
  descend(0);
  scheduler.launch([&] { descend(0); }).wait();
  EXPECT_EQ(ran, 2 * depth);
}

TEST_P(Join, ABranchMayWaitForTasks) {
  std::atomic<int> ran = 0;
  const auto branch = [&] { scheduler.launch([&] { ++ran; }).wait(); };
  for (int round = 0; round < 200; ++round) join(scheduler, branch, branch, branch);
  EXPECT_EQ(ran, 600);
}

// Calls `innermost` under `depth` joins. It forks many times first, as a thread that does so treats
// deep branches in another way.
void under_joins(Scheduler& scheduler, int depth, const std::function<void()>& innermost,
                 const std::function<void()>& second) {
  const std::function<void(int)> descend = [&](int level) {
    if (level == depth) return innermost();
    join(scheduler, [&] { descend(level + 1); }, second);
  };
  for (int fork = 0; fork < 2000; ++fork) join(scheduler, nothing, nothing);
  descend(0);
}

TEST_P(JoinWithWorkers, AWorkerTakesEvenTheDeepestBranchWhileTheOtherNeverCallsTakt) {
  constexpr int depth = 10;
  BusyWorkers busy{scheduler};
  Counter ran;
  under_joins(scheduler, depth, [&] { busy.release(), ran.await(depth); }, [&] { ran.add(); });
  EXPECT_EQ(ran.value(), depth);
}

TEST_P(JoinWithWorkers, AWaitingCallerTakesEvenTheDeepestBranchOfItsThief) {
  constexpr int depth = 10;
  scheduler.set_spin(Duration::forever());
  const BusyWorkers busy{scheduler, 1};
  Gate all_forked;
  Counter ran;
  const auto innermost = [&] { all_forked.open(), ran.await(depth); };
  join(
      scheduler, [&] { all_forked.wait(); },
      [&] { under_joins(scheduler, depth, innermost, [&] { ran.add(); }); });
  EXPECT_EQ(ran.value(), depth);
}

TEST_P(JoinWithWorkers, AWorkerThatFallsIdleTakesABranchWhileTheOtherNeverCallsTakt) {
  BusyWorkers busy{scheduler};
  Gate second_ran;
  std::thread::id second_ran_on;
  join(
      scheduler,
      [&] {
        busy.release();
        second_ran.wait();
      },
      [&] {
        second_ran_on = here();
        second_ran.open();
      });
  EXPECT_NE(second_ran_on, here());
}

TEST_P(JoinWithWorkers, SleepingWorkersAreWokenForBranchesAtEveryDepth) {
  Counter begun;
  const std::function<void(int)> spread = [&](int threads) {
    if (threads == 1) {
      begun.add();
      return begun.await(workers() + 1);
    }
    join(scheduler, [&] { spread(threads / 2); }, [&] { spread(threads - threads / 2); });
  };
  let_others_run();
  spread(workers() + 1);
  EXPECT_EQ(begun.value(), workers() + 1);
}

TEST_P(JoinWithWorkers, WhileABranchIsStolenTheCallerRunsNothingUnrelated) {
  BusyWorkers others{scheduler, 1};
  Gate stolen;
  Counter ran;  // a standby thread may run them early, while the thief waits for the caller
  join(
      scheduler, [&] { stolen.wait(); },
      [&, caller = here()] {
        for (const TaskOptions options : every_priority) {
          scheduler.post(options, [&ran, caller] {
            EXPECT_NE(here(), caller);
            ran.add();
          });
        }
        stolen.open();
        EXPECT_EQ(count_leaves(scheduler, 8), 256);
        let_others_run();
      });
  others.release();
  ran.await(3);
}

TEST_P(Groups, AWaitCoversMembersThatMembersAdd) {
  TaskGroup group{scheduler};
  EXPECT_EQ(group.wait(), Status::done);
  std::atomic<int> leaves = 0;
  const std::function<void(int)> grow = [&](int depth) {
    if (depth == 0) ++leaves;
    for (int i = 0; depth > 0 && i < 2; ++i) group.post([&, depth] { grow(depth - 1); });
  };
  grow(12);
  EXPECT_EQ(group.wait(), Status::done);
  EXPECT_EQ(leaves, 4096);
}

TEST_P(Groups, AfterAWaitEveryMemberHasEndedAndItsWritesAreVisible) {
  Lifetime capture;
  for (int round = 0; round < 1000; ++round) {
    std::array<int, 2> plain{};
    TaskGroup group{scheduler};
    group.post([&, token = capture.token()] { plain[0] = 1; });
    const Task<> launched = group.launch([&] { plain[1] = 2; });
    jitter(round);
    group.wait();
    ASSERT_EQ(plain[0] + plain[1], 3);
    ASSERT_EQ(launched.status(), Status::done);
    ASSERT_EQ(capture.alive(), 0);
  }
}

TEST_P(Groups, TheDestructorWaits) {
  Tally tally{100};
  {
    TaskGroup group{scheduler};
    for (std::size_t i = 0; i < 100; ++i) group.post([&, i] { tally.visit(i); });
  }
  EXPECT_TRUE(tally.each_once());
}

int count_leaves_in_groups(Scheduler& scheduler, int depth) {
  if (depth == 0) return 1;
  std::array<int, 3> leaves{};
  TaskGroup group{scheduler};
  for (int& count : leaves)
    group.post([&] { count = count_leaves_in_groups(scheduler, depth - 1); });
  group.wait();
  return leaves[0] + leaves[1] + leaves[2];
}

TEST_P(Groups, TheyNest) { EXPECT_EQ(count_leaves_in_groups(scheduler, 7), 2187); }

TEST_P(Groups, SeveralThreadsMayPostAndWaitAtOnce) {
  TaskGroup group{scheduler};
  on_foreign_threads(3, [&](int) {
    for (int round = 0; round < 200; ++round) {
      bool ran = false;
      group.post([&] { ran = true; });
      group.wait();
      ASSERT_TRUE(ran);
    }
  });
}

TEST_P(Groups, CancelCoversQueuedAndLaterMembersUntilTheWaitReturns) {
  BusyWorkers busy{scheduler};
  TaskGroup group{scheduler};
  Lifetime capture;
  group.post([token = capture.token()] { must_not_run(); });
  const Task<> queued = group.launch(must_not_run);
  const Task<> outsider = scheduler.launch(nothing);
  group.cancel();
  const Task<> later = group.launch(must_not_run);
  busy.release();
  EXPECT_EQ(group.wait(), Status::cancelled);
  EXPECT_EQ(queued.status(), Status::cancelled);
  EXPECT_EQ(later.status(), Status::cancelled);
  EXPECT_EQ(capture.alive(), 0);
  EXPECT_EQ(outsider.wait(), Status::done);

  const Task<bool> fresh = group.launch(this_task::cancelled);
  EXPECT_EQ(group.wait(), Status::done);
  EXPECT_FALSE(fresh.get());
}

TEST_P(Groups, CancelDoesNotWaitForAMembersPrerequisites) {
  const Event never{scheduler};
  TaskGroup group{scheduler};
  group.post(after(never), must_not_run);
  const std::jthread canceller{[&] {
    let_others_run();
    group.cancel();
  }};
  EXPECT_EQ(group.wait(), Status::cancelled);
  group.cancel();
  group.post(after(never), must_not_run);
  EXPECT_EQ(group.wait(), Status::cancelled);
}

TEST_P(Groups, OneCancelledMemberShowsInTheStatus) {
  TaskGroup group{scheduler};
  group.post(after(Event{scheduler}), must_not_run);
  const Task<> other = group.launch(nothing);
  EXPECT_EQ(group.wait(), Status::cancelled);
  EXPECT_EQ(other.status(), Status::done);
}

TEST_P(GroupsWithWorkers, ARunningMemberIsToldOfACancelAndAwaited) {
  TaskGroup group{scheduler};
  Counter begun;
  bool ended = false;
  group.post([&] {
    begun.add();
    await(this_task::cancelled);
    let_others_run();
    ended = true;
  });
  begun.await(1);
  group.cancel();
  EXPECT_EQ(group.wait(), Status::cancelled);
  EXPECT_TRUE(ended);
}

TEST_P(GroupsWithWorkers, MembersRunTogetherWithoutAWait) {
  Gate gate;
  TaskGroup group{scheduler};
  for (int i = 0; i < workers(); ++i) group.post([&] { gate.wait(); });
  gate.await_arrivals(workers());
  gate.open();
  EXPECT_EQ(group.wait(), Status::done);
}

}  // namespace
}  // namespace takt::test
