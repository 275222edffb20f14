#pragma once

// Stands in for src/base/cpu.hpp, so that the machine hears the hints.

#include <cstddef>

#include "machine/memory.hpp"

#define TAKT_WHOLE_PATH
#define TAKT_FAST_PATH __attribute__((always_inline)) inline
#define TAKT_SLOW_PATH __attribute__((noinline))

namespace takt::detail {

inline constexpr std::size_t cache_line = simulation::line_size;

inline void cpu_relax() noexcept { simulation::pause(); }
inline void prefetch_to_read(const void* address) noexcept {
  simulation::prefetch_for_load(address);
}
inline void prefetch_to_write(const void* address) noexcept {
  simulation::prefetch_for_store(address);
}

}  // namespace takt::detail
