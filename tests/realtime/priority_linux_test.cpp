// The workers' priority as the kernel reports it, and how much they spin. Each test passes whether
// or not the process may use real-time priority.

#include <gtest/gtest.h>
#include <linux/capability.h>
#include <pthread.h>
#include <sched.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <fstream>
#include <string>
#include <takt/takt.hpp>
#include <thread>

#include "support/gate.hpp"
#include "support/log_collector.hpp"

namespace takt::test {
namespace {

bool set_own_level(int level) {
  sched_param parameters{};
  parameters.sched_priority = level;
  return pthread_setschedparam(pthread_self(), SCHED_FIFO, &parameters) == 0;
}

bool may_use_level(int level) {
  bool may = false;
  std::jthread{[&] { may = set_own_level(level); }}.join();
  return may;
}

int level_of(const ThreadInfo& thread) {
  sched_param parameters{};
  sched_getparam(static_cast<pid_t>(thread.os_id), &parameters);
  return parameters.sched_priority;
}

std::string status_field(const ThreadInfo& thread, const std::string& name) {
  std::ifstream status{"/proc/self/task/" + std::to_string(thread.os_id) + "/status"};
  std::string word;
  while (status >> word && word != name) continue;
  status >> word;
  return word;
}

TEST(WorkerPriority, IsRealTimeOrIsReportedAsRefusedBeforeTheConstructorReturns) {
  const bool is_allowed = may_use_level(1);
  LogCollector log;
  const Scheduler dsp{
      {.workers = 3, .log = log.sink(), .worker_priority = ThreadPriority::realtime}};
  EXPECT_EQ(log.count(LogLevel::warning, "worker_priority"), is_allowed ? 0 : 1);
  for (const ThreadInfo& worker : dsp.threads()) EXPECT_EQ(level_of(worker), is_allowed ? 1 : 0);
}

TEST(WorkerPriority, ARefusalIsLoggedOnceAndTheWorkersRunAllTheSame) {
  rlimit before{};
  getrlimit(RLIMIT_RTPRIO, &before);
  const rlimit none{0, before.rlim_max};
  setrlimit(RLIMIT_RTPRIO, &none);
  std::jthread{[] {
    __user_cap_header_struct header{_LINUX_CAPABILITY_VERSION_3, 0};
    std::array<__user_cap_data_struct, _LINUX_CAPABILITY_U32S_3> nothing{};
    ASSERT_EQ(syscall(SYS_capset, &header, nothing.data()), 0);
    LogCollector log;
    Counter ran;
    Scheduler dsp{{.workers = 3, .log = log.sink(), .worker_priority = ThreadPriority::realtime}};
    EXPECT_EQ(log.count(LogLevel::warning, "refused"), 1) << log.text();
    dsp.post([&ran] { ran.add(); });
    ran.await(1);
  }}.join();
  setrlimit(RLIMIT_RTPRIO, &before);
}

TEST(WorkerPriority, LowIsBelowTheCreator) {
  const int own = getpriority(PRIO_PROCESS, 0);
  constexpr int lowest = 19;
  const Scheduler scheduler{{.workers = 1, .worker_priority = ThreadPriority::low}};
  const auto worker = static_cast<id_t>(scheduler.threads().front().os_id);
  EXPECT_GE(getpriority(PRIO_PROCESS, worker), std::min(own + 1, lowest));
}

TEST(WorkerPriority, FollowsTheLevelOfEachDriverThatAttaches) {
  if (!may_use_level(7)) GTEST_SKIP() << "real-time priority is refused here";
  Scheduler dsp{{.workers = 1, .worker_priority = ThreadPriority::realtime}};
  NamedThread audio{dsp, "Audio"};
  const ThreadInfo worker = dsp.threads().front();
  for (const int level : {7, 3}) {
    await([&worker] { return status_field(worker, "State:") == "S"; });
    std::jthread{[&] {
      ASSERT_TRUE(set_own_level(level));
      audio.attach();
      // Only a worker that wakes looks, and this one may not have been quite asleep.
      while (level_of(worker) != level) {
        const Frame frame{dsp};
        std::this_thread::sleep_for(std::chrono::milliseconds{1});
      }
    }}.join();
    EXPECT_EQ(level_of(worker), level);
  }
}

// RLIMIT_RTTIME counts the CPU time since the thread last slept.
TEST(RealtimeSpinning, EndsInSleepHoweverLongTheFrameAndTheSettingAre) {
  LogCollector log;
  Scheduler dsp{{.workers = 1,
                 .spin = Duration::forever(),
                 .log = log.sink(),
                 .worker_priority = ThreadPriority::realtime}};
  const ThreadInfo worker = dsp.threads().front();
  const auto sleeps = [&] { return std::stol(status_field(worker, "voluntary_ctxt_switches:")); };
  const Frame frame{dsp, {.budget = Duration::forever()}};
  for (int round = 0; round < 10; ++round) {
    await([&worker] { return status_field(worker, "State:") == "S"; });
    const long before = sleeps();
    // Tasks that come in quick succession do not renew the spinning.
    std::atomic<int> ran = 0;
    for (int posts = 1; posts <= 100 || sleeps() == before; ++posts) {
      dsp.post([&ran] { ++ran; });
      await([&] { return ran == posts; });
    }
    EXPECT_GT(sleeps(), before);
  }
}

}  // namespace
}  // namespace takt::test
