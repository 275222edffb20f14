// A thread's id and name on the portable back end. POSIX has neither, so each system has its own.

#include <pthread.h>

#if defined(__FreeBSD__) || defined(__DragonFly__) || defined(__OpenBSD__)
#include <pthread_np.h>
#endif

#include <bit>

#include "os/os.hpp"
#include "os/thread_name.hpp"

namespace takt::detail::os {

std::uint64_t thread_id() noexcept {
#if defined(__APPLE__)
  std::uint64_t id = 0;
  pthread_threadid_np(nullptr, &id);
  return id;
#elif defined(__FreeBSD__)
  return static_cast<std::uint64_t>(pthread_getthreadid_np());
#else
  return std::bit_cast<std::uintptr_t>(pthread_self());
#endif
}

// The sizes are the limits of macOS, FreeBSD and NetBSD, without the terminator.
void set_thread_name([[maybe_unused]] std::string_view name) noexcept {
#if defined(__APPLE__)
  pthread_setname_np(terminated_name<63>(name).data());
#elif defined(__FreeBSD__) || defined(__DragonFly__) || defined(__OpenBSD__)
  pthread_set_name_np(pthread_self(), terminated_name<19>(name).data());
#elif defined(__NetBSD__)
  pthread_setname_np(pthread_self(), "%s",
                     terminated_name<PTHREAD_MAX_NAMELEN_NP - 1>(name).data());
#endif
}

}  // namespace takt::detail::os
