#pragma once

// Stands in for src/base/atomic.hpp. The compiler reports each use of a standard atomic to the
// machine, but it would not report the fence that ships, which is written in assembly.

#include <atomic>

#include "machine/memory.hpp"

namespace takt::detail {

template <class T>
using Atomic = std::atomic<T>;

inline constexpr auto relaxed = std::memory_order::relaxed;
inline constexpr auto acquire = std::memory_order::acquire;
inline constexpr auto release = std::memory_order::release;
inline constexpr auto acq_rel = std::memory_order::acq_rel;
inline constexpr auto seq_cst = std::memory_order::seq_cst;

struct AfterUpdate {};

inline void full_fence() noexcept { simulation::fence(); }
inline void full_fence(AfterUpdate /*unused*/) noexcept {}
inline void light_fence() noexcept {}

}  // namespace takt::detail
