#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

#include "base/cpu.hpp"
#include "base/linked_list.hpp"
#include "takt/detail/body.hpp"

namespace takt::detail {

class Heap;
class SlabSource;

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

  std::uint64_t* word = nullptr;
  std::uint64_t bits = 0;
};

/// One allocation from the memory resource. It holds several slabs of small blocks, or one slab
/// with one large block. This record lies in the header of the first slab, under the arena's mutex.
struct Region : LinkedList<Region>::Link {
  std::byte* memory = nullptr;
  std::size_t size = 0;
  std::size_t alignment = 0;
  std::uint32_t spare = 0;  // a bit for each slab that no heap has
};

/// An aligned span of memory that is cut into blocks of one size. This is its header, which
/// `Slab::of` finds by rounding a block's address down.
struct alignas(cache_line) Slab {
  /// Larger slabs waste less on the header, and more on sizes that a thread seldom uses.
  static constexpr std::size_t bytes = std::size_t{32} * 1024;
  /// No block begins before this offset, which leaves room for a `Region` after the `Slab`.
  static constexpr std::size_t header_bytes = 4 * cache_line;

  static constexpr std::size_t words = bytes / SizeClass::smallest / FreeBits::blocks_per_word;

  /// Which of a slab's blocks are free. It is guarded by the owner's lock.
  struct Map : LinkedList<Map>::Link {
    std::size_t free_blocks = 0;
    std::array<std::uint64_t, words> bits{};
  };

  // Constant while any of its blocks is in use, so any thread that has one may read them.
  SlabSource* source = nullptr;
  Region* region = nullptr;
  Heap* owner = nullptr;  // null for a block that is not pooled
  std::uint16_t size_class = 0;
  std::uint16_t blocks = 0;
  std::uint16_t first_block = 0;  // its offset
  std::uint32_t per_byte = 0;     // 2^32 / the block size, which saves `place_of` a division

  alignas(cache_line) Map map{};

  /// The slab of a block, or of anything else that lies after a slab's first byte.
  static Slab& of(const void* block) noexcept {
    const std::uintptr_t address = (reinterpret_cast<std::uintptr_t>(block) - 1) & ~(bytes - 1);
    return *reinterpret_cast<Slab*>(address);  // NOLINT(performance-no-int-to-ptr)
  }

  /// The size of a slab for blocks of that class.
  static constexpr std::size_t bytes_for(std::size_t size_class) noexcept {
    const std::size_t size = SizeClass::size(size_class);
    return size <= SizeClass::largest_shared ? bytes : SizeClass::largest_shared + size;
  }

  /// Cuts a new slab into free blocks. They are counted back from its aligned end, so each block is
  /// aligned to whatever divides its size.
  void cut(std::size_t size_class_of_blocks) noexcept {
    const std::size_t size = SizeClass::size(size_class_of_blocks);
    const std::size_t end = bytes_for(size_class_of_blocks);
    std::size_t count = (end - header_bytes) / size;
    size_class = static_cast<std::uint16_t>(size_class_of_blocks);
    blocks = static_cast<std::uint16_t>(count);
    first_block = static_cast<std::uint16_t>(end - count * size);
    per_byte = static_cast<std::uint32_t>((std::uint64_t{1} << 32) / size + 1);
    map.free_blocks = count;
    for (std::uint64_t& word : map.bits) {
      word =
          count < FreeBits::blocks_per_word ? (std::uint64_t{1} << count) - 1 : ~std::uint64_t{0};
      count -= std::min(count, FreeBits::blocks_per_word);
    }
  }

  [[nodiscard]] std::byte* begin() noexcept { return reinterpret_cast<std::byte*>(this); }
  [[nodiscard]] std::byte* block(std::size_t index) noexcept {
    return begin() + first_block + index * SizeClass::size(size_class);
  }

  [[nodiscard]] FreeBits place_of(const void* block) noexcept {
    const auto offset = static_cast<std::uint64_t>(static_cast<const std::byte*>(block) - begin());
    const auto index = static_cast<std::size_t>((offset - first_block) * per_byte >> 32);
    return {&map.bits[index / FreeBits::blocks_per_word],
            std::uint64_t{1} << index % FreeBits::blocks_per_word};
  }
};

static_assert(sizeof(Slab) + sizeof(Region) <= Slab::header_bytes);

/// Slabs, each linked through its map. `Slab::of` leads from the map to the slab.
using SlabList = LinkedList<Slab::Map>;

}  // namespace takt::detail
