// Memory that a program has stopped needing goes back to `Config::memory`.

#include <list>

#include "contract.hpp"

namespace takt::test {
namespace {

constexpr std::size_t mebibyte = std::size_t{1} << 20;

// Each scenario leaves memory behind in a scheduler of its own. Returning it takes a few trim
// periods of real time, which the scenarios of one test spend together.
class ReturnTest : public ConfigTest {
 protected:
  static constexpr std::size_t most_kept = 3 * mebibyte;
  static constexpr std::size_t burst_tasks = 300'000;  // a deque of them alone takes 4 MiB

  struct Program {
    explicit Program(Config settings) : scheduler((settings.memory = &memory, settings)) {}

    CountingResource memory;
    Scheduler scheduler;
  };

  Scheduler& add_program() { return programs_.emplace_back(config()).scheduler; }

  // The watchdog reports memory that never comes back.
  void expect_memory_back(const std::function<void(Scheduler&)>& frame) {
    for (Program& program : programs_) EXPECT_GT(program.memory.peak_bytes(), most_kept);
    await([&] {
      bool is_back = true;
      for (Program& program : programs_) {
        frame(program.scheduler);
        is_back &= program.memory.live_bytes() <= most_kept;
      }
      let_others_run();
      return is_back;
    });
  }

  static void launch_and_wait(Scheduler& scheduler) { scheduler.launch(nothing).wait(); }

  // The calling thread's heap and deque hold all of the tasks at once.
  static void post_burst(Scheduler& scheduler, TaskGroup& group) {
    const BusyWorkers busy{scheduler};
    for (std::size_t count = 0; count < burst_tasks; ++count) group.post(nothing);
  }

 private:
  std::list<Program> programs_;
};
TAKT_SUITE(MemoryComesBack, ReturnTest, 0, 1);

TEST_P(MemoryComesBack, WhateverBecomesOfTheThreadThatMadeTheBurst) {
  Scheduler& left = add_program();
  TaskGroup of_ended_thread{left};
  std::thread{[&] { post_burst(left, of_ended_thread); }}.join();

  Scheduler& forgotten = add_program();
  TaskGroup of_silent_thread{forgotten};
  Gate silence;
  std::thread silent{[&] {
    post_burst(forgotten, of_silent_thread);
    silence.wait();
  }};
  silence.await_arrivals();

  Scheduler& loading = add_program();
  TaskGroup of_parked_thread{loading};
  NamedThread loader{loading, "Loader"};
  loader.start();
  watch(loader.launch([&] { post_burst(loading, of_parked_thread); }));

  for (TaskGroup* group : {&of_ended_thread, &of_silent_thread, &of_parked_thread}) group->wait();
  expect_memory_back(launch_and_wait);
  silence.open();
  silent.join();
}

TEST_P(MemoryComesBack, AfterABacklogOfCommandsTimersOrLargeTasks) {
  NamedThread game{add_program(), "Game"};
  game.attach();
  for (std::size_t count = 0; count < burst_tasks; ++count) game.post(nothing);
  game.pump();

  Scheduler& timing = add_program();
  std::vector<Task<>> tasks(burst_tasks / 3);
  for (Task<>& timer : tasks) timer = delay(timing, 1h);
  for (const Task<>& timer : tasks) timer.cancel();

  Scheduler& large = add_program();
  tasks.assign(500, {});
  for (Task<>& task : tasks)
    task = large.launch([state = std::array<char, 20'000>{}] { return state[0]; });
  when_all(large, tasks).wait();
  tasks.clear();

  Scheduler& cancelling = add_program();
  const Event quit{cancelling};
  tasks.resize(burst_tasks / 3);
  for (Task<>& task : tasks) task = cancelling.launch(after(quit), must_not_run);
  for (const Task<>& task : tasks) task.cancel();
  tasks.clear();

  expect_memory_back([](Scheduler& scheduler) { const Frame frame{scheduler}; });
}

class LastingPrerequisiteTest : public SchedulerTest {
 protected:
  void expect_bounded_memory(const std::function<void()>& add_dependant_that_ends_early) {
    for (int count = 0; count < 30'000; ++count) add_dependant_that_ends_early();
    EXPECT_LT(memory.peak_bytes(), 2 * mebibyte);
  }

  Event quit{scheduler};
};
TAKT_SUITE(LastingPrerequisite, LastingPrerequisiteTest, 0, 2);

TEST_P(LastingPrerequisite, KeepsNoWhenAnyThatAnotherTaskHasWon) {
  expect_bounded_memory(
      [&] { ASSERT_EQ(when_any(scheduler, scheduler.launch(nothing), quit).get(), 0U); });
}

TEST_P(LastingPrerequisite, KeepsNoWhenAnyThatWasWonFromTheStart) {
  expect_bounded_memory([&] { ASSERT_EQ(when_any(scheduler, quit, Task<>{}).get(), 1U); });
}

TEST_P(LastingPrerequisite, KeepsNoCancelledTaskWhetherItIsBlockedOrRunning) {
  const Task<> blocked = scheduler.launch(after(quit), nothing);
  Gate gate;
  const Task<> running = scheduler.launch([&] { gate.wait(); });
  std::thread runner{[&] { running.wait(); }};
  gate.await_arrivals();
  expect_bounded_memory([&] { scheduler.launch(after(blocked, running), must_not_run).cancel(); });
  gate.open();
  runner.join();
}

TEST_P(LastingPrerequisite, KeepsNothingOfADependantInAnotherScheduler) {
  CountingResource other_memory;
  Scheduler other{{.workers = 0, .memory = &other_memory}};
  expect_bounded_memory([&] {
    ASSERT_EQ(when_any(other, quit, Task<>{}).get(), 1U);
    other.launch(after(quit), must_not_run).cancel();
  });
  EXPECT_LT(other_memory.peak_bytes(), 2 * mebibyte);
  EXPECT_EQ(quit.status(), Status::pending);
}

TEST_P(LastingPrerequisite, StillReleasesItsOtherDependantsInOrder) {
  NamedThread game{scheduler, "Game"};
  game.attach();
  std::vector<int> ran;
  std::vector<int> wanted;
  for (int number = 0; number < 1000; ++number) {
    const Task<> task = game.launch(after(quit), [&ran, number] { ran.push_back(number); });
    number % 5 == 0 ? wanted.push_back(number) : task.cancel();
  }
  quit.trigger();
  game.pump();
  EXPECT_EQ(ran, wanted);
}

#if defined(__cpp_exceptions)
TAKT_SUITE(TrimmingWorker, SchedulerTest, 1, 1);

// A dependant that has ended early can be the last owner of an exception, which a sweep destroys.
TEST_P(TrimmingWorker, MayBlockInADestructor) {
  struct Thrown {
    std::shared_ptr<void> resource;
  };
  const Event destroyed{scheduler};
  const auto destroy = [&](void* /*null*/) {
    const Event flushed{scheduler};
    // By then the standby thread that takes the worker's place is asleep, and must be woken.
    scheduler.post(after(delay(scheduler, 250ms)), [flushed] { flushed.trigger(); });
    flushed.wait();
    destroyed.trigger();
  };
  const Event quit{scheduler};
  {
    const Task<> failed = scheduler.launch([&] { throw Thrown{{nullptr, destroy}}; });
    ASSERT_EQ(when_any(scheduler, failed, quit).get(), 0U);
  }
  const Task<> newer_dependant = when_all(scheduler, quit);
  await([&] {
    scheduler.post(nothing);
    let_others_run();
    return destroyed.status() == Status::done;
  });
  EXPECT_EQ(newer_dependant.status(), Status::pending);
}
#endif

}  // namespace
}  // namespace takt::test
