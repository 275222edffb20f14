#pragma once

// Stands in for src/base/ticks.hpp, with the checker's clock, so that executions repeat.

#include <chrono>
#include <cstdint>

#include "os/os.hpp"

namespace takt::detail {

using Ticks = std::uint64_t;

constexpr Ticks roughly(std::chrono::nanoseconds time) noexcept {
  return static_cast<Ticks>(time.count());
}
inline Ticks ticks() noexcept { return roughly(os::Clock::now().time_since_epoch()); }

}  // namespace takt::detail
