// Each test reads back from the kernel what the back end asked of it.

#include <gtest/gtest.h>
#include <pthread.h>
#include <sched.h>
#include <sys/resource.h>

#include <algorithm>
#include <array>
#include <thread>

#include "os/os.hpp"

namespace takt::detail::os {
namespace {

int own_nice() { return getpriority(PRIO_PROCESS, static_cast<id_t>(thread_id())); }

TEST(Linux, CountsOnlyTheCpusInTheProcessMask) {
  cpu_set_t launch;
  ASSERT_EQ(sched_getaffinity(0, sizeof launch, &launch), 0);
  EXPECT_LE(usable_cpus(), CPU_COUNT(&launch));

  const int cpu = current_cpu();
  cpu_set_t one{};
  CPU_SET(static_cast<std::size_t>(cpu), &one);
  ASSERT_EQ(sched_setaffinity(0, sizeof one, &one), 0);
  EXPECT_EQ(usable_cpus(), 1);
  EXPECT_EQ(current_cpu(), cpu);
  ASSERT_EQ(sched_setaffinity(0, sizeof launch, &launch), 0);
}

TEST(Linux, ASpawnerCountsFewerCpusOnlyOnceAllOfItsThreadsAreConfined) {
  const int all = usable_cpus();
  cpu_set_t launch;
  ASSERT_EQ(sched_getaffinity(0, sizeof launch, &launch), 0);
  cpu_set_t one{};
  CPU_SET(static_cast<std::size_t>(current_cpu()), &one);

  ThreadSpawner spawner;
  std::atomic<std::uint64_t> worker{0};
  Thread thread;
  ASSERT_FALSE(spawner.start(thread, 0, [&] {
    worker = thread_id();
    while (worker != 0) yield();
  }));
  while (worker == 0) yield();
  EXPECT_EQ(sched_setaffinity(0, sizeof one, &one), 0);
  EXPECT_EQ(spawner.usable_cpus(), all);
  EXPECT_EQ(sched_setaffinity(static_cast<pid_t>(worker), sizeof one, &one), 0);
  EXPECT_EQ(spawner.usable_cpus(), 1);
  worker = 0;
  EXPECT_EQ(sched_setaffinity(0, sizeof launch, &launch), 0);
}

TEST(Linux, CutsALongThreadName) {
  std::array<char, 32> name{};
  std::thread{[&] {
    set_thread_name("a name of more than fifteen bytes");
    pthread_getname_np(pthread_self(), name.data(), name.size());
  }}.join();
  EXPECT_STREQ(name.data(), "a name of more ");
}

TEST(Linux, CutsAThreadNameBetweenCharacters) {
  std::array<char, 32> name{};
  std::thread{[&] {
    set_thread_name("thirteen byte\xE2\x82\xAC");
    pthread_getname_np(pthread_self(), name.data(), name.size());
  }}.join();
  EXPECT_STREQ(name.data(), "thirteen byte");
}

TEST(Linux, ALowPriorityAffectsThatThreadAlone) {
  const int before = own_nice();
  std::thread{[&] {
    EXPECT_FALSE(set_thread_priority(ThreadPriority::low));
    EXPECT_GE(own_nice(), std::min(before + 1, 19));
  }}.join();
  EXPECT_EQ(own_nice(), before);
}

TEST(Linux, AHighPriorityIsGrantedOrItsRefusalIsReturned) {
  std::thread{[] {
    const int before = own_nice();
    const bool granted = !set_thread_priority(ThreadPriority::high);
    EXPECT_EQ(own_nice() < before, granted);
  }}.join();
}

TEST(Linux, RealTimeIsGrantedOrRefusedAndNeverInherited) {
  std::thread{[] {
    const bool granted = !set_thread_priority(ThreadPriority::realtime);
    EXPECT_EQ((sched_getscheduler(0) & ~SCHED_RESET_ON_FORK) == SCHED_RR, granted);
    std::thread{[] { EXPECT_NE(sched_getscheduler(0), SCHED_RR); }}.join();
  }}.join();
}

}  // namespace
}  // namespace takt::detail::os
