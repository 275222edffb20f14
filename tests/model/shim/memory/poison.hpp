#pragma once

// Stands in for src/memory/poison.hpp, so that the checker sees a pooled block being freed.

#include <cstddef>

#include "checker/checker.hpp"

namespace takt::detail {

inline constexpr bool poisons_blocks = false;
inline void poison(const void* block, std::size_t size) noexcept { model::recycle(block, size); }
inline void unpoison(const void* /*block*/, std::size_t /*size*/) noexcept {}

}  // namespace takt::detail
