// Counting CPUs on Linux. A process has no mask there, only its threads do. The main thread's
// stands in for it, because that is the one that `taskset` sets and shows.

#include "os/linux_cpus.hpp"

#include <pthread.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <optional>
#include <type_traits>

#include "os/cgroup.hpp"
#include "os/os.hpp"

namespace takt::detail::os {
namespace {

void add_cpus_of(pid_t thread, CpuMask& all) noexcept {
  CpuMask own{};
  if (sched_getaffinity(thread, sizeof own, own.data()) == 0)
    CPU_OR_S(sizeof all, all.data(), all.data(), own.data());
}

const CgroupQuota& own_quota() noexcept {
  static_assert(std::is_trivially_destructible_v<CgroupQuota>, "it is read during exit");
  static constinit std::optional<CgroupQuota> quota;
  // Unlike the guard of a static, this recovers in a child that was forked during the first call.
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, [] { quota.emplace(""); });
  return *quota;  // NOLINT(bugprone-unchecked-optional-access): set just above
}

}  // namespace

int usable_cpus_with(std::span<const std::atomic<std::uint64_t>> threads) noexcept {
  CpuMask mask{};
  add_cpus_of(getpid(), mask);
  for (const std::uint64_t thread : threads) {
    if (thread != 0) add_cpus_of(static_cast<pid_t>(thread), mask);
  }
  int cpus = CPU_COUNT_S(sizeof mask, mask.data());
  if (cpus == 0) cpus = std::max(static_cast<int>(sysconf(_SC_NPROCESSORS_ONLN)), 1);
  return std::min(cpus, own_quota().cpus().value_or(cpus));
}

int usable_cpus() noexcept { return usable_cpus_with({}); }

}  // namespace takt::detail::os
