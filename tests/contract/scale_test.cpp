// Large graphs need memory in proportion, but no deep stack.

#include <optional>

#include "contract.hpp"

namespace takt::test {
namespace {

class ScaleTest : public ConfigTest {
 protected:
  // Plays `scenario` on a thread with a small stack, as the workers have.
  void on_small_stacks(const std::function<void(Scheduler&)>& scenario) {
    Config settings = config();
    settings.stack_size = std::size_t{256} * 1024;
    Scheduler scheduler{settings};
    NamedThread driver{scheduler, "Driver"};
    driver.start();
    Counter ended;
    driver.post([&] {
      scenario(scheduler);
      ended.add();
    });
    ended.await(1);
  }

  // The full million at one worker count; a twentieth still overflows the stack if takt recurses.
  const std::size_t count = workers() == 1 && runs_at_full_speed() ? 1'000'000 : 50'000;
};
TAKT_SUITE(Scale, ScaleTest, 0);

TEST_P(Scale, ALongChainRuns) {
  on_small_stacks([&](Scheduler& scheduler) {
    const Event start{scheduler};
    std::size_t ran = 0;
    Task<> chain = start;
    for (std::size_t i = 0; i < count; ++i) chain = scheduler.launch(after(chain), [&] { ++ran; });
    start.trigger();
    chain.wait();
    EXPECT_EQ(ran, count);
  });
}

TEST_P(Scale, ALongChainIsCancelled) {
  Task<> chain;
  std::optional<Event> left_to_shutdown;
  on_small_stacks([&](Scheduler& scheduler) {
    const Event start{scheduler};
    chain = start;
    for (std::size_t i = 0; i < count / 2; ++i)
      chain = scheduler.launch(after(chain), must_not_run);
    start.cancel();
    EXPECT_EQ(chain.wait(), Status::cancelled);

    chain = left_to_shutdown.emplace(scheduler);
    for (std::size_t i = 0; i < count / 2; ++i) chain = when_all(scheduler, chain);
  });
  EXPECT_EQ(chain.status(), Status::cancelled);
}

TEST_P(Scale, ALongChainOfDroppedEventsIsCancelled) {
  on_small_stacks([&](Scheduler& scheduler) {
    const Event first{scheduler};
    Task<> last = first;
    for (std::size_t i = 0; i < 50'000; ++i) {
      const Event next{scheduler};
      scheduler.post(after(last), [next] { next.trigger(); });
      last = next;
    }
    first.cancel();
    EXPECT_EQ(last.wait(), Status::cancelled);
  });
}

TEST_P(Scale, ALongLineOfChildrenEnds) {
  on_small_stacks([&](Scheduler& scheduler) {
    std::size_t ran = 0;
    const std::function<void()> extend = [&] {
      if (++ran < count / 2) this_task::complete_after(scheduler.launch(std::ref(extend)));
    };
    scheduler.launch(std::ref(extend)).wait();
    EXPECT_EQ(ran, count / 2);
  });
}

TEST_P(Scale, ManyTasksFanOutFromAnEventAndInToOne) {
  on_small_stacks([&](Scheduler& scheduler) {
    const Event start{scheduler};
    Tally tally{count};
    std::vector<Task<>> tasks(count);
    for (std::size_t i = 0; i < count; ++i) {
      tasks[i] = scheduler.launch(after(start), [&tally, i] { tally.visit(i); });
    }
    const Task<> last = scheduler.launch(after(tasks), [&] { EXPECT_TRUE(tally.each_once()); });
    tasks.clear();
    start.trigger();
    EXPECT_EQ(last.wait(), Status::done);
  });
}

TEST_P(Scale, MemoryStaysBoundedWhileOnlyAWaiterMakesProgress) {
  Scheduler scheduler{config()};
  const BusyWorkers busy{scheduler};
  const Event never{scheduler};
  TaskGroup group{scheduler};
  const auto work = [&](int rounds) {
    for (int i = 0; i < rounds; ++i) {
      scheduler.launch(after(scheduler.launch(nothing)), nothing).wait();
      group.post(nothing);
      group.wait();
      parallel_for(scheduler, {.grain = 1}, 4, [](std::size_t) {});
      never.wait_for(0ms);
    }
  };
  work(5000);
  const std::size_t warm = memory.live_bytes();
  work(20'000);
  EXPECT_LE(memory.live_bytes(), warm + warm / 2);
}

}  // namespace
}  // namespace takt::test
