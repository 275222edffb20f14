// A library to preload, which makes a small machine seem to have 16 CPUs. Some paths are only taken
// where several workers can spin at once, such as waiting on call, and real threads must test them.

#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstddef>
#include <cstring>

// The kernel ignores the CPUs that do not exist when it is given such a mask back.
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): the C library's are reserved
extern "C" int sched_getaffinity(pid_t thread, std::size_t size, cpu_set_t* mask) noexcept {
  constexpr int cpus = 16;
  std::memset(mask, 0, size);
  if (syscall(SYS_sched_getaffinity, thread, size, mask) < 0) return -1;
  for (std::size_t cpu = 8 * size - 1; CPU_COUNT_S(size, mask) < cpus; --cpu)
    CPU_SET_S(cpu, size, mask);
  return 0;
}
