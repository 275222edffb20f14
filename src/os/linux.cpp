// The Linux back end. Its larger parts are in linux_*.cpp, and what POSIX specifies in
// pthreads.cpp.

#include <link.h>
#include <linux/futex.h>
#include <linux/membarrier.h>
#include <pthread.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <memory>
#include <span>

#include "os/linux_priority.hpp"
#include "os/linux_spawner.hpp"
#include "os/os.hpp"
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

void wait_on(const std::atomic<std::uint32_t>& word, std::uint32_t expected,
             Deadline deadline) noexcept {
  timespec timeout{};
  if (deadline != never) {
    const Deadline now = Clock::now();
    if (deadline <= now) return;
    const auto seconds = std::chrono::floor<std::chrono::seconds>(deadline - now);
    timeout.tv_sec = seconds.count();
    timeout.tv_nsec = std::chrono::nanoseconds{deadline - now - seconds}.count();
  }
  note_sleep_on(&word);
  futex(word, FUTEX_WAIT_PRIVATE, expected, deadline == never ? nullptr : &timeout);
  note_sleep_on(nullptr);
}

void wake_one(const std::atomic<std::uint32_t>& word) noexcept {
  futex(word, FUTEX_WAKE_PRIVATE, 1, nullptr);
}

std::optional<std::uint32_t> prepare_to_fence_every_thread() noexcept {
  constexpr std::uint32_t cost = 1024;  // a few microseconds, for the caller and for the others
  if (syscall(SYS_membarrier, MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED, 0, 0) != 0) return {};
  return cost;
}

void fence_every_thread() noexcept {
  while (syscall(SYS_membarrier, MEMBARRIER_CMD_PRIVATE_EXPEDITED, 0, 0) != 0) {
    if (errno == ENOMEM) continue;
    std::perror("takt: membarrier was allowed as the scheduler began, and now fails");
    std::abort();
  }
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

std::error_code set_thread_priority(ThreadPriority priority) noexcept {
  if (priority == ThreadPriority::low) prepare_to_lower_priority();
  return change_own_priority(priority);
}

int current_cpu() noexcept { return sched_getcpu(); }

// glibc keeps what is freed below the top of a heap.
void discard_pages(std::span<std::byte> memory) noexcept {
  const auto page = static_cast<std::size_t>(getpagesize());
  void* first = memory.data();
  std::size_t size = memory.size();
  if (std::align(page, page, first, size) != nullptr)
    madvise(first, size / page * page, MADV_DONTNEED);
}

// The loader lists the executable first, and stops at the first result that is not 0.
bool is_in_executable(const void* address) noexcept {
  const auto look = [](dl_phdr_info* executable, std::size_t /*size*/, void* wanted) {
    const std::uintptr_t offset = *static_cast<std::uintptr_t*>(wanted) - executable->dlpi_addr;
    for (const auto& segment : std::span{executable->dlpi_phdr, executable->dlpi_phnum}) {
      if (segment.p_type == PT_LOAD && offset - segment.p_vaddr < segment.p_memsz) return 1;
    }
    return -1;
  };
  auto wanted = reinterpret_cast<std::uintptr_t>(address);
  return dl_iterate_phdr(look, &wanted) == 1;
}

}  // namespace takt::detail::os
