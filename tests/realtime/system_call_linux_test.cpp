// Which system calls are made. Each test runs in a process of its own, which asks the kernel to end
// it at a call that it should not make.

#include <gtest/gtest.h>
#include <linux/filter.h>
#include <linux/membarrier.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <takt/takt.hpp>
#include <thread>
#include <vector>

#include "realtime/studio.hpp"
#include "support/fixture.hpp"

namespace takt::test {
namespace {

using Filter = std::vector<sock_filter>;

sock_filter load(std::uint32_t offset) { return {BPF_LD | BPF_W | BPF_ABS, 0, 0, offset}; }
sock_filter skip_unless(std::uint32_t value, std::uint8_t steps) {
  return {BPF_JMP | BPF_JEQ | BPF_K, 0, steps, value};
}
sock_filter answer(std::uint32_t action) { return {BPF_RET | BPF_K, 0, 0, action}; }

/// For the calling thread, and those that it starts.
bool install(Filter filter) {
  const sock_fprog program{static_cast<unsigned short>(filter.size()), filter.data()};
  static Filter kept;  // freeing it could be a system call
  kept.swap(filter);
  return prctl(PR_SET_DUMPABLE, 0, 0, 0, 0) == 0 && prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
         prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0;
}

// On most machines the C library reads the clock and the CPU's number without the kernel.
Filter only_futexes() {
  Filter filter{load(offsetof(seccomp_data, nr))};
  for (const int call : {SYS_futex, SYS_clock_gettime, SYS_getcpu, SYS_exit_group})
    filter.insert(filter.end(),
                  {skip_unless(static_cast<std::uint32_t>(call), 1), answer(SECCOMP_RET_ALLOW)});
  filter.push_back(answer(SECCOMP_RET_KILL_PROCESS));
  return filter;
}

Filter no_interrupts() {
  return {load(offsetof(seccomp_data, nr)),   skip_unless(SYS_membarrier, 3),
          load(offsetof(seccomp_data, args)), skip_unless(MEMBARRIER_CMD_PRIVATE_EXPEDITED, 1),
          answer(SECCOMP_RET_KILL_PROCESS),   answer(SECCOMP_RET_ALLOW)};
}

class SystemCallDeathTest : public testing::Test {
 protected:
  void SetUp() override {
    if (!runs_at_full_speed()) GTEST_SKIP() << "a sanitizer makes system calls of its own";
    if (prctl(PR_GET_SECCOMP) < 0) GTEST_SKIP() << "this kernel has no filters";
    GTEST_FLAG_SET(death_test_style, "threadsafe");
  }
};

[[noreturn]] void play_under_filter() {
  Studio studio{2};
  studio.game.start();
  studio.meter.start();
  std::jthread{[&studio] {
    if (!install(only_futexes())) _exit(2);
    for (int count = 0; count < 300; ++count) studio.callback();
    _exit(studio.wrong_results == 0 ? 0 : 1);
  }}.join();
  std::abort();
}

TEST_F(SystemCallDeathTest, ACallbackOnlySleepsAndWakesFromTheFirstOn) {
  EXPECT_EXIT(play_under_filter(), testing::ExitedWithCode(0), "");
}

// A worker steals branches that their owner would have pushed as private.
[[noreturn]] void join_under_filter(ThreadPriority neighbour) {
  if (!install(no_interrupts())) _exit(2);
  Scheduler scheduler{{.workers = 1}};
  const Scheduler other{{.workers = 0, .worker_priority = neighbour}};
  for (int round = 0; round < 3; ++round) {
    // The worker is held until the branches are pushed, by when the first ones have paid for
    // privacy.
    Gate pushed;
    const Task<> hold = scheduler.launch([&pushed] { pushed.wait(); });
    pushed.await_arrivals();
    for (int count = 0; count < 2000; ++count) join(scheduler, [] {}, [] {});
    std::atomic<int> unstolen = 0;
    const auto nest = [&](auto& self, int depth) -> void {
      if (depth == 0) {
        pushed.open();
        return await([&unstolen] { return unstolen == 0; });
      }
      ++unstolen;
      join(scheduler, [&] { self(self, depth - 1); }, [&] { --unstolen; });
    };
    nest(nest, 6);
    hold.wait();
  }
  _exit(0);
}

TEST_F(SystemCallDeathTest, NoSchedulerInterruptsEveryThreadBesideARealTimeOne) {
  const long commands = syscall(SYS_membarrier, MEMBARRIER_CMD_QUERY, 0, 0);
  if (commands > 0 && (commands & MEMBARRIER_CMD_PRIVATE_EXPEDITED) != 0) {
    EXPECT_EXIT(join_under_filter(ThreadPriority::normal), testing::KilledBySignal(SIGSYS), "");
  }
  EXPECT_EXIT(join_under_filter(ThreadPriority::realtime), testing::ExitedWithCode(0), "");
}

}  // namespace
}  // namespace takt::test
