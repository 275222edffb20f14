#pragma once

// Hints to the processor. None of them changes what a program means.

#include <cstddef>

#if defined(_MSC_VER)
#include <intrin.h>
#endif

// Left alone, compilers inline a slow path into its caller, and then find that too large to inline.
// A whole path takes in everything that it calls, but the slow paths.
#if defined(_MSC_VER)
#define TAKT_WHOLE_PATH
#define TAKT_FAST_PATH __forceinline
#define TAKT_SLOW_PATH __declspec(noinline)
#else
#define TAKT_WHOLE_PATH __attribute__((flatten))
#define TAKT_FAST_PATH __attribute__((always_inline)) inline
#define TAKT_SLOW_PATH __attribute__((noinline))
#endif

namespace takt::detail {

/// Fields that different threads write are kept this far apart.
inline constexpr std::size_t cache_line = 64;

/// Pauses for one iteration of a spin loop.
inline void cpu_relax() noexcept {
#if defined(_MSC_VER) && (defined(_M_ARM) || defined(_M_ARM64) || defined(_M_ARM64EC))
  __yield();
#elif defined(_MSC_VER) && (defined(_M_IX86) || defined(_M_X64))
  _mm_pause();
#elif defined(__x86_64__) || defined(__i386__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  asm volatile("isb");
#endif
}

/// Starts to fetch a copy of a cache line.
inline void prefetch_to_read([[maybe_unused]] const void* address) noexcept {
#if defined(__GNUC__)
  __builtin_prefetch(address);
  asm volatile("");  // GCC drops the call of a function that only prefetches, as having no effect
#endif
}

/// Starts to take a cache line from whichever core has it.
inline void prefetch_to_write([[maybe_unused]] const void* address) noexcept {
#if defined(__GNUC__) && defined(__x86_64__)
  // Without -mprfchw the builtin asks for a shared copy, and the write then misses all the same.
  asm("prefetchw (%0)" : : "r"(address));
#elif defined(__GNUC__)
  __builtin_prefetch(address, 1);
  asm volatile("");  // as above
#endif
}

}  // namespace takt::detail
