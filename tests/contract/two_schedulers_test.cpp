// Schedulers share nothing, yet one's tasks may depend on and wait for another's.

#include <optional>

#include "contract.hpp"

namespace takt::test {
namespace {

class TwoSchedulersTest : public SchedulerTest {
 protected:
  std::optional<Scheduler> other{Config{.workers = 1}};
};
TAKT_SUITE(TwoSchedulers, TwoSchedulersTest, 0);
TAKT_SUITE(TwoSchedulersWithWorkers, TwoSchedulersTest, 1);

TEST_P(TwoSchedulersWithWorkers, AChainMayAlternateBetweenThem) {
  int steps = 0;
  Task<> chain;
  for (int i = 0; i < 500; ++i) {
    chain = (i % 2 == 0 ? scheduler : *other).launch(after(chain), [&] { ++steps; });
  }
  EXPECT_EQ(chain.wait(), Status::done);
  EXPECT_EQ(steps, 500);
}

TEST_P(TwoSchedulers, TheirTasksMayWaitForEachOthers) {
  const Task<int> outer = other->launch([&] {
    return scheduler.launch([&] { return other->launch([] { return 7; }).get(); }).get();
  });
  watch(outer);
  EXPECT_EQ(outer.get(), 7);
}

TEST_P(TwoSchedulers, AWorkerThatWaitsForTheOthersEventLendsItsPlace) {
  const Event event{scheduler};
  const Task<> waiter = other->launch([&] { event.wait(); });
  other->post([event] { event.trigger(); });
  EXPECT_EQ(watch(waiter), Status::done);
}

TEST_P(TwoSchedulers, ANamedThreadServesItsQueuesWhileItWaitsForTheOthersTask) {
  NamedThread game{scheduler, "Game"};
  game.attach();
  Counter begun;
  const Task<> task = other->launch([&] {
    begun.add();
    game.fence().wait();
  });
  begun.await(1);
  EXPECT_EQ(task.wait(), Status::done);
}

TEST_P(TwoSchedulers, LoopsNestAcrossThem) {
  Tally tally{2500};
  parallel_for(*other, 50, [&](std::size_t a) {
    parallel_for(scheduler, 50, [&](std::size_t b) { tally.visit(a * 50 + b); });
  });
  EXPECT_TRUE(tally.each_once());
}

TEST_P(TwoSchedulers, DestroyingOneCancelsDependantsInTheOther) {
  const Event never{*other};
  const Task<> dependant = scheduler.launch(after(never), must_not_run);
  other.reset();
  EXPECT_EQ(dependant.wait(), Status::cancelled);
  EXPECT_EQ(scheduler.launch(nothing).wait(), Status::done);
}

TEST_P(TwoSchedulers, ShutdownCancelsWhatIsBehindTheOthersEventAndLeavesTheEvent) {
  const Event event{scheduler};
  Lifetime capture;
  const Task<> dependant =
      other->launch(after(event), [token = capture.token()] { must_not_run(); });
  other.reset();
  EXPECT_EQ(dependant.status(), Status::cancelled);
  EXPECT_EQ(capture.alive(), 0);
  EXPECT_EQ(event.status(), Status::pending);
  event.trigger();
}

TEST_P(TwoSchedulers, ATaskMayMakeAndDestroyASchedulerOfItsOwn) {
  const Task<int> task = other->launch([] {
    Scheduler inner{{.workers = std::min(workers(), 2)}};
    return inner.launch([] { return 7; }).get();
  });
  watch(task);
  EXPECT_EQ(task.get(), 7);
}

TEST_P(TwoSchedulersWithWorkers, ADependantRunsOnAWorkerOfItsOwnScheduler) {
  Gate gate;
  const Task<> first = other->launch([&] { gate.wait(); });
  const Task<bool> second = scheduler.launch(after(first), [&] {
    return scheduler.thread_index().has_value() && !other->thread_index().has_value();
  });
  gate.open();
  watch(second);
  EXPECT_TRUE(second.get());
}

}  // namespace
}  // namespace takt::test
