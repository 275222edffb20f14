#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>

#include "sync/cpu.hpp"
#include "takt/detail/body.hpp"

namespace takt::detail {

class Arena;
class Heap;

/// The sizes in which blocks are pooled: every word from 64 to 256 bytes, where most tasks are, and
/// then each power of two.
struct SizeClass {
  static constexpr std::size_t step = 8;
  static constexpr std::size_t smallest = 64;
  static constexpr std::size_t largest_stepped = 256;
  static constexpr std::size_t stepped = (largest_stepped - smallest) / step + 1;
  /// Larger blocks have a slab each, and are aligned to no more than this.
  static constexpr std::size_t largest_shared = 4096;
  /// Larger blocks go straight back to the memory resource. Raising it keeps more memory.
  static constexpr std::size_t largest = std::size_t{256} * 1024;
  static constexpr std::size_t count =
      stepped + static_cast<std::size_t>(std::countr_zero(largest / largest_stepped));

  /// Needs `size <= largest`.
  static constexpr std::size_t of(std::size_t size) noexcept {
    if (size <= largest_stepped) return (std::max(size, smallest) - smallest + step - 1) / step;
    return stepped +
           static_cast<std::size_t>(std::countr_zero(std::bit_ceil(size) / largest_stepped)) - 1;
  }

  static constexpr std::size_t size(std::size_t index) noexcept {
    return index < stepped ? smallest + index * step : largest_stepped << (index - stepped + 1);
  }
};

/// What lies at the aligned address below every block, and says where it belongs.
struct alignas(cache_line) Slab {
  /// Larger slabs waste less on this header, and more on sizes that a thread seldom uses.
  static constexpr std::size_t bytes = std::size_t{32} * 1024;

  Arena* arena = nullptr;
  Heap* owner = nullptr;  // null for a block that is not pooled
  std::size_t size_class = 0;

  // Set where an allocation from the memory resource begins.
  std::byte* allocation = nullptr;
  std::size_t allocation_size = 0;
  std::size_t allocation_alignment = 0;
  Slab* older_allocation = nullptr;

  static Slab& of(const void* block) noexcept {
    const std::uintptr_t address = (reinterpret_cast<std::uintptr_t>(block) - 1) & ~(bytes - 1);
    return *reinterpret_cast<Slab*>(address);  // NOLINT(performance-no-int-to-ptr)
  }

  [[nodiscard]] std::byte* begin() noexcept { return reinterpret_cast<std::byte*>(this); }
};

}  // namespace takt::detail
