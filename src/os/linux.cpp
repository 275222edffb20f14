// The Linux back end. Its larger parts are in linux_*.cpp, and what POSIX specifies in
// pthreads.cpp.

#include <link.h>
#include <linux/membarrier.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <span>

#include "os/linux_priority.hpp"
#include "os/linux_spawner.hpp"
#include "os/linux_thread.hpp"
#include "os/os.hpp"

namespace takt::detail::os {

void wait_on(const std::atomic<std::uint32_t>& word, std::uint32_t expected,
             Deadline deadline) noexcept {
  note_sleep_on(&word);
  futex_wait(word, expected, deadline);
  note_sleep_on(nullptr);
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
