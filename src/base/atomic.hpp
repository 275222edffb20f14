#pragma once

// Every atomic and fence in takt comes through this file. The model checker swaps it for its own,
// so the code that is checked is the code that ships.

#include <atomic>

namespace takt::detail {

template <class T>
using Atomic = std::atomic<T>;

inline constexpr std::memory_order relaxed = std::memory_order_relaxed;
inline constexpr std::memory_order acquire = std::memory_order_acquire;
inline constexpr std::memory_order release = std::memory_order_release;
inline constexpr std::memory_order acq_rel = std::memory_order_acq_rel;
inline constexpr std::memory_order seq_cst = std::memory_order_seq_cst;

/// Keeps earlier stores ahead of later loads. ThreadSanitizer does not see it, so it may decide
/// who wakes whom, but must never be what publishes data.
inline void full_fence() noexcept {
#if defined(__GNUC__) && defined(__x86_64__)
  // A locked no-op orders as much as the `mfence` that clang would emit, in half the time.
  asm volatile("lock orl $0, -8(%%rsp)" : : : "memory", "cc");
#else
  std::atomic_thread_fence(seq_cst);
#endif
}

/// Says that a fence comes straight after a seq_cst read-modify-write.
struct AfterUpdate {};

/// On x86 that update was a full fence already.
inline void full_fence(AfterUpdate /*unused*/) noexcept {
#if defined(__x86_64__) || defined(_M_X64)
  std::atomic_signal_fence(seq_cst);
#else
  std::atomic_thread_fence(seq_cst);
#endif
}

/// Acts as a `full_fence` towards a thread that calls `os::fence_every_thread`, and costs nothing.
inline void light_fence() noexcept { std::atomic_signal_fence(seq_cst); }

}  // namespace takt::detail
