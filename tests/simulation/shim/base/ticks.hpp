#pragma once

// Stands in for src/base/ticks.hpp. A tick is a nanosecond of the running thread's virtual time.

#include <chrono>
#include <cstdint>

#include "base/cpu.hpp"
#include "machine/memory.hpp"
#include "os/os.hpp"

namespace takt::detail {

using Ticks = std::uint64_t;

inline Ticks ticks() noexcept { return simulation::read_ticks(); }
constexpr Ticks roughly(std::chrono::nanoseconds time) noexcept {
  return static_cast<Ticks>(time.count());
}

}  // namespace takt::detail
