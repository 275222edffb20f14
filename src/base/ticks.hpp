#pragma once

#include <chrono>
#include <cstdint>

#include "base/cpu.hpp"
#include "os/os.hpp"

namespace takt::detail {

/// A reading of the processor's own clock, which costs a third as much as the OS's.
using Ticks = std::uint64_t;

#if defined(_MSC_VER) && defined(_M_X64)
inline Ticks ticks() noexcept { return __rdtsc(); }
inline constexpr Ticks usual_ticks_per_nanosecond = 3;
#elif defined(__GNUC__) && defined(__x86_64__)
inline Ticks ticks() noexcept { return __builtin_ia32_rdtsc(); }
inline constexpr Ticks usual_ticks_per_nanosecond = 3;
#else
inline Ticks ticks() noexcept {
  return static_cast<Ticks>(std::chrono::nanoseconds{os::Clock::now().time_since_epoch()}.count());
}
inline constexpr Ticks usual_ticks_per_nanosecond = 1;
#endif

/// Right to within a factor of two, which is enough for a tuning constant.
constexpr Ticks roughly(std::chrono::nanoseconds time) noexcept {
  return static_cast<Ticks>(time.count()) * usual_ticks_per_nanosecond;
}

}  // namespace takt::detail
