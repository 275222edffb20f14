#include "os/linux_thread.hpp"

#include <linux/futex.h>
#include <pthread.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <ctime>
#include <thread>

#include "os/realtime.hpp"
#include "os/thread_name.hpp"

#if defined(__has_feature)
#if __has_feature(realtime_sanitizer)
#include <sanitizer/rtsan_interface.h>
#define TAKT_REALTIME_SANITIZER
#endif
#endif

namespace takt::detail::os {
namespace {

static_assert(sizeof(std::atomic<std::uint32_t>) == sizeof(std::uint32_t),
              "the kernel reads the atomic as a plain word");

/// The kernel's limit on a thread's name, without the terminator.
constexpr std::size_t max_name_bytes = 15;

/// Sleeping and waking are the only system calls that a callback may make, so this is the one place
/// that RealtimeSanitizer is told to overlook.
void futex(const std::atomic<std::uint32_t>& word, int operation, std::uint32_t value,
           const timespec* timeout) noexcept {
#if defined(TAKT_REALTIME_SANITIZER)
  const __rtsan::ScopedDisabler allowed;
#endif
  syscall(SYS_futex, &word, operation, value, timeout);
}

}  // namespace

void futex_wait(const std::atomic<std::uint32_t>& word, std::uint32_t expected,
                Deadline deadline) noexcept {
  timespec timeout{};
  if (deadline != never) {
    const Deadline now = Clock::now();
    if (deadline <= now) return;
    const auto seconds = std::chrono::floor<std::chrono::seconds>(deadline - now);
    timeout.tv_sec = seconds.count();
    timeout.tv_nsec = std::chrono::nanoseconds{deadline - now - seconds}.count();
  }
  futex(word, FUTEX_WAIT_PRIVATE, expected, deadline == never ? nullptr : &timeout);
}

void wake_one(const std::atomic<std::uint32_t>& word) noexcept {
  futex(word, FUTEX_WAKE_PRIVATE, 1, nullptr);
}

// The kernel names a thread's CPU clock by the complement of its id, above three bits of flags. The
// C library knows that name without a system call.
std::uint64_t thread_id() noexcept {
  constexpr unsigned flag_bits = 3;
  if (clockid_t clock = 0; pthread_getcpuclockid(pthread_self(), &clock) == 0)
    return ~static_cast<std::uint32_t>(clock) >> flag_bits;
  return static_cast<std::uint64_t>(syscall(SYS_gettid));
}

void set_thread_name(std::string_view name) noexcept {
  pthread_setname_np(pthread_self(), terminated_name<max_name_bytes>(name).data());
}

// glibc's `pthread_getschedparam` misses a change from outside, and musl has no
// `sched_getscheduler`.
int own_policy() noexcept {
  return std::max(static_cast<int>(syscall(SYS_sched_getscheduler, 0)), SCHED_OTHER);
}

bool is_realtime(int policy) noexcept {
  policy &= ~SCHED_RESET_ON_FORK;
  return policy != SCHED_OTHER && policy != SCHED_BATCH && policy != SCHED_IDLE;
}

void yield_to_any_priority() noexcept {
  // This keeps to the one system call that such a thread makes anyway.
  if (is_realtime_thread())
    return futex_wait(std::atomic<std::uint32_t>{0}, 0, Clock::now() + realtime_nap);
  if (is_realtime(own_policy())) return std::this_thread::sleep_for(realtime_nap);
  sched_yield();
}

}  // namespace takt::detail::os
