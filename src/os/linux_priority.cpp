// Thread priorities on Linux. The rules are those of sched(7).

#include "os/linux_priority.hpp"

#include <pthread.h>
#include <sched.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <tuple>

#include "os/linux_thread.hpp"
#include "os/migration.hpp"

namespace takt::detail::os {
namespace {

/// How far `low` and `high` move the nice value. Five steps are about a factor of three in CPU
/// share: enough to matter, and too little to starve the other side.
constexpr int nice_step = 5;

// Linux keeps a nice value for each thread, whatever POSIX says, and 0 names the calling thread.
int own_nice() noexcept { return getpriority(PRIO_PROCESS, 0); }

std::error_code set_nice(int nice) noexcept {
  return {setpriority(PRIO_PROCESS, 0, nice) == 0 ? 0 : errno, std::generic_category()};
}

std::error_code set_policy(int policy, int realtime_priority) noexcept {
  sched_param parameters{};
  parameters.sched_priority = realtime_priority;
  pause_moves();
  const int error = pthread_setschedparam(pthread_self(), policy, &parameters);
  resume_moves();
  return {error, std::generic_category()};
}

}  // namespace

Scheduling Scheduling::of_a_child() noexcept {
  pause_moves();  // a thread that is being pulled has another policy
  const int policy = own_policy();
  resume_moves();
  if ((policy & SCHED_RESET_ON_FORK) != 0) {
    if (is_realtime(policy)) return {.policy = SCHED_OTHER};
    return {.policy = policy & ~SCHED_RESET_ON_FORK, .nice = std::max(own_nice(), 0)};
  }
  sched_param parameters{};
  if (is_realtime(policy)) syscall(SYS_sched_getparam, 0, &parameters);
  return {.policy = policy, .realtime_priority = parameters.sched_priority, .nice = own_nice()};
}

bool Scheduling::is_below(const Scheduling& other) const noexcept {
  return nice > other.nice || realtime_priority < other.realtime_priority ||
         (policy == SCHED_IDLE && other.policy != SCHED_IDLE);
}

void Scheduling::adopt() const noexcept {
  const Scheduling now = of_a_child();
  // After a refusal the thread runs as it is, which is better than not at all.
  if (now.nice != nice) std::ignore = set_nice(nice);
  if (now.policy != policy || now.realtime_priority != realtime_priority)
    std::ignore = set_policy(policy, realtime_priority);
}

std::error_code change_own_priority(ThreadPriority priority) noexcept {
  switch (priority) {
    case ThreadPriority::low:
      return set_nice(own_nice() + nice_step);
    case ThreadPriority::normal:
      return {};
    case ThreadPriority::high:
      return set_nice(own_nice() - nice_step);
    case ThreadPriority::realtime:
      // The flag keeps a thread that the program creates from this one from being real-time too.
      return set_policy(SCHED_RR | SCHED_RESET_ON_FORK, sched_get_priority_min(SCHED_RR));
  }
  return std::make_error_code(std::errc::invalid_argument);
}

}  // namespace takt::detail::os
