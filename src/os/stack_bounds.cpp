// stack_bounds for systems with pthreads. POSIX has no such call, so each system has its own.

#include <pthread.h>

#if defined(__FreeBSD__) || defined(__DragonFly__)
#include <pthread_np.h>
#elif defined(__OpenBSD__)
#include <pthread_np.h>
#include <signal.h>
#elif defined(__linux__)
#include <sys/auxv.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>
#endif

#include "os/os.hpp"

namespace takt::detail::os {

#if defined(__APPLE__)

StackBounds stack_bounds() noexcept {
  const auto top = reinterpret_cast<std::uintptr_t>(pthread_get_stackaddr_np(pthread_self()));
  const std::size_t size = pthread_get_stacksize_np(pthread_self());
  return {.lowest = top - size, .size = size};
}

#elif defined(__OpenBSD__)

StackBounds stack_bounds() noexcept {
  stack_t segment{};
  if (pthread_stackseg_np(pthread_self(), &segment) != 0) return {};
  const auto top = reinterpret_cast<std::uintptr_t>(segment.ss_sp);
  return {.lowest = top - segment.ss_size, .size = segment.ss_size};
}

#elif defined(__linux__) || defined(__NetBSD__) || defined(__FreeBSD__) || defined(__DragonFly__)

namespace {

/// If this returns true, the caller must destroy `attributes`.
bool read_own_attributes(pthread_attr_t& attributes) noexcept {
#if defined(__linux__) || defined(__NetBSD__)
  return pthread_getattr_np(pthread_self(), &attributes) == 0;
#else
  if (pthread_attr_init(&attributes) != 0) return false;
  if (pthread_attr_get_np(pthread_self(), &attributes) == 0) return true;
  pthread_attr_destroy(&attributes);
  return false;
#endif
}

/// The main thread's stack grows on demand, and musl reports only the part that is mapped so far.
StackBounds with_room_to_grow(StackBounds reported) noexcept {
#if defined(__linux__) && !defined(__GLIBC__)
  rlimit limit{};
  if (syscall(SYS_gettid) != getpid() || getrlimit(RLIMIT_STACK, &limit) != 0) return reported;
  const std::size_t size = limit.rlim_cur == RLIM_INFINITY
                               ? least_default_stack_size
                               : static_cast<std::size_t>(limit.rlim_cur);
  // The kernel puts the program's file name at the very top of that stack.
  const std::uintptr_t top = getauxval(AT_EXECFN);
  // The first thread of a forked child may have any other stack.
  if (top - reported.lowest < size) return {.lowest = top - size, .size = size};
#endif
  return reported;
}

}  // namespace

StackBounds stack_bounds() noexcept {
  pthread_attr_t attributes;
  if (!read_own_attributes(attributes)) return {};
  void* lowest = nullptr;
  std::size_t size = 0;
  pthread_attr_getstack(&attributes, &lowest, &size);
  pthread_attr_destroy(&attributes);
  return with_room_to_grow({.lowest = reinterpret_cast<std::uintptr_t>(lowest), .size = size});
}

#else

StackBounds stack_bounds() noexcept { return {}; }

#endif

}  // namespace takt::detail::os
