// Which priority takt's threads have, as the kernel reports it.

#include <gtest/gtest.h>
#include <linux/capability.h>
#include <sched.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <concepts>
#include <filesystem>
#include <fstream>
#include <map>
#include <mutex>
#include <string>
#include <takt/takt.hpp>
#include <thread>

#include "os/os.hpp"
#include "sync/backoff.hpp"

namespace takt::detail::os {
namespace {

using namespace std::chrono_literals;

/// A policy and a nice value.
using Rank = std::pair<int, int>;
constexpr int lowest_nice = 19;

Rank own_rank() { return {sched_getscheduler(0), getpriority(PRIO_PROCESS, 0)}; }

bool set_policy(int policy) {
  sched_param parameters{};
  parameters.sched_priority = sched_get_priority_min(policy);
  return sched_setscheduler(0, policy, &parameters) == 0;
}

void lower_nice() { ASSERT_EQ(setpriority(PRIO_PROCESS, 0, lowest_nice), 0); }

/// Runs `body` on a thread that, like every thread that it starts, has an ordinary user's rights.
void unprivileged(std::invocable auto body) {
  rlimit before{};
  getrlimit(RLIMIT_NICE, &before);
  const rlimit none{0, before.rlim_max};
  setrlimit(RLIMIT_NICE, &none);
  std::thread{[&] {
    __user_cap_header_struct header{_LINUX_CAPABILITY_VERSION_3, 0};
    std::array<__user_cap_data_struct, _LINUX_CAPABILITY_U32S_3> nothing{};
    ASSERT_EQ(syscall(SYS_capset, &header, nothing.data()), 0);
    ASSERT_NE(setpriority(PRIO_PROCESS, 0, own_rank().second - 1), 0);
    body();
  }}.join();
  setrlimit(RLIMIT_NICE, &before);
}

std::string first_line(const std::filesystem::path& path) {
  std::string line;
  std::getline(std::ifstream{path}, line);
  return line;
}

int proxies() {
  int count = 0;
  for (const auto& task : std::filesystem::directory_iterator{"/proc/self/task"})
    count += first_line(task.path() / "comm") == "takt-spawner" ? 1 : 0;
  return count;
}

void await_sleep_on_a_futex(std::uint64_t thread) {
  const std::string stat = "/proc/self/task/" + std::to_string(thread) + "/stat";
  while (first_line(stat).find(") S ") == std::string::npos) std::this_thread::yield();
}

/// One of a spawner's threads, asleep as an idle worker is.
class IdleThread {
 public:
  explicit IdleThread(ThreadSpawner& spawner) {
    std::atomic<std::uint64_t> id{0};
    EXPECT_FALSE(spawner.start(thread_, 0, [&] {
      id = thread_id();
      while (must_end_ == 0) wait_on(must_end_, 0, never);
    }));
    while (id == 0) std::this_thread::yield();
    await_sleep_on_a_futex(id);
  }
  ~IdleThread() {
    must_end_ = 1;
    wake_one(must_end_);
  }
  IdleThread(const IdleThread&) = delete;
  IdleThread& operator=(const IdleThread&) = delete;

 private:
  std::atomic<std::uint32_t> must_end_{0};
  Thread thread_;
};

Rank rank_of_a_new_thread(ThreadSpawner& spawner) {
  Rank rank;
  Thread thread;
  EXPECT_FALSE(spawner.start(thread, 0, [&] { rank = own_rank(); }));
  thread.join();
  return rank;
}

class LinuxPriority : public testing::Test {
 protected:
  void SetUp() override {
    if (normal.second == lowest_nice || normal.first != SCHED_OTHER)
      GTEST_SKIP() << "the tests were started with a priority that cannot be lowered";
  }
  // A thread is listed for a moment after it has been joined.
  void TearDown() override {
    while (proxies() != 0) std::this_thread::yield();
  }

  const Rank normal = own_rank();
};

TEST_F(LinuxPriority, NoThreadInheritsFromTheLowThreadThatCausedItToStart) {
  unprivileged([&] {
    std::mutex mutex;
    std::map<ThreadRole, int> started;
    Config config{.workers = 0};
    config.on_thread_start = [&](const ThreadInfo& thread) {
      EXPECT_EQ(own_rank() == normal, thread.name != "Loader") << thread.name;
      const std::lock_guard lock{mutex};
      ++started[thread.role];
    };
    {
      Scheduler scheduler{config};
      NamedThread loader{scheduler, "Loader", {.os_priority = ThreadPriority::low}};
      NamedThread render{scheduler, "Render"};
      loader.start();
      loader
          .launch([&] {
            scheduler.set_workers(2);
            delay(scheduler, 1ms).wait();
            render.start();
          })
          .get();
    }
    EXPECT_EQ(started[ThreadRole::worker], 2);
    EXPECT_EQ(started[ThreadRole::named], 2);
    EXPECT_EQ(started[ThreadRole::timer], 1);
  });
}

TEST_F(LinuxPriority, NoThreadInheritsFromOneThatTheProgramLowered) {
  using Lower = void (*)();
  for (const Lower lower : {Lower{lower_nice}, Lower{[] { ASSERT_TRUE(set_policy(SCHED_IDLE)); }},
                            Lower{[] { ASSERT_TRUE(set_policy(SCHED_BATCH)); }}}) {
    unprivileged([&] {
      ThreadSpawner spawner;
      const IdleThread idle{spawner};
      lower();
      EXPECT_EQ(rank_of_a_new_thread(spawner), normal);
    });
  }
}

TEST_F(LinuxPriority, ManyLoweredThreadsMayStartThreadsAtOnce) {
  unprivileged([&] {
    ThreadSpawner spawner;
    const IdleThread idle{spawner};
    std::array<std::jthread, 4> callers;
    for (std::jthread& caller : callers) {
      caller = std::jthread{[&] {
        ASSERT_EQ(setpriority(PRIO_PROCESS, 0, normal.second + 1), 0);
        for (int i = 0; i < 20; ++i) EXPECT_EQ(rank_of_a_new_thread(spawner), normal);
      }};
    }
  });
}

TEST_F(LinuxPriority, ARefusalOfTheOsReachesTheLoweredCaller) {
  unprivileged([&] {
    ThreadSpawner spawner;
    const IdleThread idle{spawner};
    lower_nice();
    Thread thread;
    EXPECT_TRUE(spawner.start(thread, SIZE_MAX, [] { ADD_FAILURE(); }));
  });
}

TEST_F(LinuxPriority, ALoweredThreadStillGetsItsThreadWhileNoOtherIsIdle) {
  unprivileged([&] {
    ThreadSpawner spawner;
    std::mutex held;
    Thread busy;
    const std::lock_guard lock{held};
    ASSERT_FALSE(spawner.start(busy, 0, [&] { const std::lock_guard wait{held}; }));
    lower_nice();
    EXPECT_EQ(rank_of_a_new_thread(spawner).second, lowest_nice);
  });
}

TEST_F(LinuxPriority, NoThreadInheritsARaisedPriority) {
  ThreadSpawner spawner;
  std::thread{[&] {
    if (set_thread_priority(ThreadPriority::high)) GTEST_SKIP() << "it needs a privilege";
    EXPECT_EQ(rank_of_a_new_thread(spawner), normal);
    if (set_policy(SCHED_FIFO)) {
      EXPECT_EQ(rank_of_a_new_thread(spawner), normal);
    }
  }}.join();
}

TEST_F(LinuxPriority, ASchedulerMadeAtALowPriorityKeepsIt) {
  std::thread{[] {
    lower_nice();
    ThreadSpawner spawner;
    EXPECT_EQ(rank_of_a_new_thread(spawner).second, lowest_nice);
  }}.join();
}

TEST_F(LinuxPriority, TheExtraThreadExistsOnlyFromALoweringUntilTheLastThreadEnds) {
  Scheduler scheduler{{.workers = 0}};
  NamedThread render{scheduler, "Render"};
  NamedThread loader{scheduler, "Loader", {.os_priority = ThreadPriority::low}};
  render.start();
  EXPECT_EQ(proxies(), 0);
  loader.start();
  while (proxies() != 1) std::this_thread::yield();
  loader.stop();
  render.stop();
  while (proxies() != 0) std::this_thread::yield();
}

// A yield alone would be repeated millions of times, until the kernel throttled real-time threads.
TEST(Backoff, ARealTimeThreadGivesWayToAnOrdinaryOneOnItsCpu) {
  std::thread{[] {
    cpu_set_t one{};
    CPU_SET(static_cast<std::size_t>(current_cpu()), &one);
    ASSERT_EQ(sched_setaffinity(0, sizeof one, &one), 0);
    std::atomic<bool> is_waiting{false};
    std::atomic<bool> is_done{false};
    const std::jthread ordinary{[&] {
      while (!is_waiting) std::this_thread::yield();
      is_done = true;
    }};
    const bool is_realtime = set_policy(SCHED_FIFO);
    rusage before{};
    getrusage(RUSAGE_THREAD, &before);
    is_waiting = true;
    if (!is_realtime) GTEST_SKIP() << "it needs a privilege";
    for (Backoff backoff; !is_done;) backoff.pause();
    rusage after{};
    getrusage(RUSAGE_THREAD, &after);
    EXPECT_GT(after.ru_nvcsw, before.ru_nvcsw) << "it never gave up the CPU of its own accord";
  }}.join();
}

}  // namespace
}  // namespace takt::detail::os
