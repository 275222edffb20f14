#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

#include "base/atomic.hpp"
#include "base/cpu.hpp"
#include "base/ticks.hpp"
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

/// Some free blocks, as bits for one word of their slab's map.
struct FreeBits {
  static constexpr std::size_t blocks_per_word = 64;

  std::uint64_t* word;
  std::uint64_t bits;
};

/// What lies at the aligned address below every block, and says where it belongs.
struct alignas(cache_line) Slab {
  /// Larger slabs waste less on this header, and more on sizes that a thread seldom uses.
  static constexpr std::size_t bytes = std::size_t{32} * 1024;

  static constexpr std::size_t words = bytes / SizeClass::smallest / FreeBits::blocks_per_word;

  Arena* arena = nullptr;
  Heap* owner = nullptr;  // null for a block that is not pooled
  std::uint16_t size_class = 0;
  std::uint16_t first_block = 0;  // its offset
  std::uint32_t per_byte = 0;     // the part of a block that a byte is, in 32 binary places

  // Set where an allocation from the memory resource begins.
  std::byte* allocation = nullptr;
  std::size_t allocation_size = 0;
  std::size_t allocation_alignment = 0;
  Slab* older_allocation = nullptr;

  // The owner's.
  alignas(cache_line) Slab* next_with_room = nullptr;
  bool has_room = false;  // so it is in its owner's list of those
  /// A bit for each block that is free.
  std::array<std::uint64_t, words> map{};

  /// For each word, when its owner last began on it with all its blocks free. So none that is in
  /// use is older. Others read it, relaxed, as a hint.
  std::array<Atomic<Ticks>, words> begun_at{};

  static Slab& of(const void* block) noexcept {
    const std::uintptr_t address = (reinterpret_cast<std::uintptr_t>(block) - 1) & ~(bytes - 1);
    return *reinterpret_cast<Slab*>(address);  // NOLINT(performance-no-int-to-ptr)
  }

  /// Cuts its first `end` bytes into free blocks, and returns how many. Counted back from that
  /// aligned end, each block is aligned to whatever divides its size.
  std::size_t cut(std::size_t size_class_of_blocks, std::size_t end) noexcept {
    const std::size_t size = SizeClass::size(size_class_of_blocks);
    const std::size_t count = (end - sizeof(Slab)) / size;
    size_class = static_cast<std::uint16_t>(size_class_of_blocks);
    first_block = static_cast<std::uint16_t>(end - count * size);
    per_byte = static_cast<std::uint32_t>((std::uint64_t{1} << 32) / size + 1);
    for (std::size_t at = 0; at < count; ++at) {
      const FreeBits place = place_of(block(at));
      *place.word |= place.bits;
    }
    return count;
  }

  [[nodiscard]] std::byte* begin() noexcept { return reinterpret_cast<std::byte*>(this); }
  [[nodiscard]] std::byte* block(std::size_t index) noexcept {
    return begin() + first_block + index * SizeClass::size(size_class);
  }

  // Any thread.

  [[nodiscard]] std::size_t index_of(const void* block) noexcept {
    const auto offset = static_cast<std::uint64_t>(static_cast<const std::byte*>(block) - begin());
    return static_cast<std::size_t>((offset - first_block) * per_byte >> 32);
  }
  [[nodiscard]] FreeBits place_of(const void* block) noexcept {
    const std::size_t index = index_of(block);
    return {&map[index / FreeBits::blocks_per_word],
            std::uint64_t{1} << index % FreeBits::blocks_per_word};
  }
  [[nodiscard]] Ticks allocated_since(const void* block) noexcept {
    return begun_at[index_of(block) / FreeBits::blocks_per_word].load(relaxed);
  }
};

}  // namespace takt::detail
