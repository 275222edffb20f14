// Real-time workers on Linux. The rules are those of sched(7).

#include <pthread.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "os/linux_spawner.hpp"
#include "os/realtime.hpp"

namespace takt::detail::os {

std::error_code enter_realtime() noexcept {
  decline_to_start_proxy();
  return set_realtime_level(realtime_level_of(0).value_or(sched_get_priority_min(SCHED_RR)));
}

void leave_realtime() noexcept {}

// It asks the kernel, as the C library misses a change from outside, such as RealtimeKit's.
std::optional<int> realtime_level_of(std::uint64_t thread) noexcept {
  sched_param parameters{};
  if (syscall(SYS_sched_getparam, static_cast<pid_t>(thread), &parameters) != 0) return {};
  if (parameters.sched_priority == 0) return {};
  return parameters.sched_priority;
}

// The flag keeps a thread that a task creates from being real-time too.
std::error_code set_realtime_level(int level) noexcept {
  sched_param parameters{};
  parameters.sched_priority = level;
  return {pthread_setschedparam(pthread_self(), SCHED_RR | SCHED_RESET_ON_FORK, &parameters),
          std::generic_category()};
}

}  // namespace takt::detail::os
