// Promises that only the OS can confirm, or provoke.

#include <pthread.h>
#include <sched.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <fstream>
#include <string>

#include "contract.hpp"
#include "support/misuse.hpp"

namespace takt::test {
namespace {

TAKT_SUITE(Linux, SchedulerTest, 1, 1);

std::string os_name() {
  std::array<char, 16> name{};
  pthread_getname_np(pthread_self(), name.data(), name.size());
  return name.data();
}

TEST_P(Linux, ThreadsHaveNamesAndIdsThatTheOsKnows) {
  NamedThread render{scheduler, "Render of the second view"};
  render.start();
  EXPECT_EQ(render.launch(os_name).get(), "Render of the s");
  const Task<> on_worker = scheduler.launch([&] {
    const ThreadInfo self = scheduler.threads().front();
    EXPECT_EQ(self.name, os_name());
    EXPECT_EQ(self.os_id, static_cast<std::uint64_t>(gettid()));
  });
  watch(on_worker);
}

TEST_P(Linux, ARealTimePriorityIsGrantedOrItsRefusalLogged) {
  NamedThread audio{scheduler, "Audio", {.os_priority = ThreadPriority::realtime}};
  audio.start();
  // Not the C library's call, which musl leaves unimplemented.
  const long policy =
      audio.launch([] { return syscall(SYS_sched_getscheduler, 0) & ~SCHED_RESET_ON_FORK; }).get();
  const bool granted = policy == SCHED_FIFO || policy == SCHED_RR;
  EXPECT_EQ(log.count(LogLevel::warning, "Audio"), granted ? 0 : 1) << log.text();
}

std::size_t resident_bytes() {
  std::size_t total = 0;
  std::size_t resident = 0;
  std::ifstream{"/proc/self/statm"} >> total >> resident;
  return resident * static_cast<std::size_t>(getpagesize());
}

TEST_P(Linux, ABurstsMemoryGoesBackToTheOs) {
  if (!runs_at_full_speed()) GTEST_SKIP() << "a sanitizer keeps memory of its own";
  constexpr std::size_t mebibyte = std::size_t{1} << 20U;
  // Once a large block has been freed, glibc takes the like from a heap that it seldom shrinks.
  static_cast<void>(std::vector<char>(16 * mebibyte));
  Scheduler plain{{.workers = 1}};
  const Event start{plain};
  TaskGroup burst{plain};
  for (int count = 0; count < 200'000; ++count) burst.post(after(start), nothing);
  const Task<> latest = plain.launch(nothing);  // keeps the top of that heap
  const std::size_t peak = resident_bytes();
  start.trigger();
  burst.wait();
  await([&] {
    plain.launch(nothing).wait();
    let_others_run();
    return resident_bytes() + 32 * mebibyte < peak;
  });
  EXPECT_EQ(latest.wait(), Status::done);
}

// Leaves this process room for two more threads with stacks of `stack_size`, but not for three.
class RoomForTwoThreads {
 public:
  static constexpr std::size_t stack_size = std::size_t{512} << 20U;

  RoomForTwoThreads() {
    std::size_t pages = 0;
    std::ifstream{"/proc/self/statm"} >> pages;
    getrlimit(RLIMIT_AS, &original_);
    const rlimit lowered{pages * static_cast<std::size_t>(getpagesize()) + stack_size / 8 * 23,
                         original_.rlim_max};
    setrlimit(RLIMIT_AS, &lowered);
  }
  ~RoomForTwoThreads() { setrlimit(RLIMIT_AS, &original_); }
  RoomForTwoThreads(const RoomForTwoThreads&) = delete;
  RoomForTwoThreads& operator=(const RoomForTwoThreads&) = delete;

 private:
  rlimit original_{};
};

class RefusedThreadTest : public ConfigTest {
 protected:
  Config with_workers(int count) {
    Config settings = config();
    settings.workers = count;
    settings.stack_size = RoomForTwoThreads::stack_size;
    settings.on_thread_start = [this](const ThreadInfo&) { ++alive; };
    settings.on_thread_end = [this](const ThreadInfo&) { --alive; };
    return settings;
  }

  std::atomic<int> alive = 0;
  RoomForTwoThreads room;
};
TAKT_SUITE(RefusedThread, RefusedThreadTest, 2, 2);

TEST_P(RefusedThread, TheThirdOfFourFailsTheConstructorAndLeavesNone) {
  TAKT_EXPECT_MISUSE(Scheduler{with_workers(4)}, "thread");
  EXPECT_EQ(alive, 0);
}

TEST_P(RefusedThread, ARunningSchedulerCarriesOnAsItWas) {
  Scheduler scheduler{with_workers(2)};
  NamedThread render{scheduler, "Render"};
  const Task<> queued = render.launch(nothing);
  TAKT_EXPECT_MISUSE(scheduler.set_workers(4), "thread");
  TAKT_EXPECT_MISUSE(render.start(), "thread");
  EXPECT_EQ(scheduler.workers(), 2);
  BusyWorkers{scheduler}.release();
  render.attach();
  EXPECT_EQ(queued.wait(), Status::done);
}

TEST_P(RefusedThread, AStandbyThreadThatCannotStartIsLogged) {
  Scheduler scheduler{with_workers(2)};
  const Event event{scheduler};
  for (int i = 0; i < 3; ++i) scheduler.post([event] { event.wait(); });
  await([&] { return log.count(LogLevel::warning, "standby") > 0; });
  event.trigger();
  EXPECT_EQ(watch(scheduler.launch(nothing)), Status::done);
}

}  // namespace
}  // namespace takt::test
