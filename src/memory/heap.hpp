#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "memory/poison.hpp"
#include "memory/remote_free_batch.hpp"
#include "memory/slab.hpp"
#include "sync/closable_list.hpp"

namespace takt::detail {

/// One thread's pools of blocks. A block always goes back to the heap that it came from: at once on
/// that heap's own thread, and otherwise in a batch. A slab's are handed out in the order of their
/// addresses, however they came back. See README.md.
class Heap {
 public:
  explicit Heap(Arena& arena) noexcept : arena_(&arena) {}

  /// Throws what the memory resource throws.
  [[nodiscard]] TAKT_FAST_PATH std::byte* allocate(std::size_t size, std::size_t alignment) {
    size = round_up(size, alignment);
    if (size > SizeClass::largest_stepped) [[unlikely]] {
      return allocate_large(size, alignment);
    }
    return take(SizeClass::of(size));
  }

  /// Takes a block of any heap or arena.
  void free(std::byte* block) noexcept {
    Slab& slab = Slab::of(block);
    if (slab.owner == nullptr) return free_alone(block);
    poison(block, SizeClass::size(slab.size_class));
    const FreeBits place = slab.place_of(block);
    if (slab.owner == this) return mark_free(slab, place);
    Batch& batch = batches_[slab.size_class];
    if (batch.open == nullptr || batch.open->word != place.word) return send_home(slab, block);
    batch.add(place);
  }

  /// Frees a block through `heap` if the caller has one, and otherwise by itself. Without a heap,
  /// this may race with the end of the block's scheduler, or come after it.
  static void free(Heap* heap, std::byte* block) noexcept {
    heap != nullptr ? heap->free(block) : free_alone(block);
  }

  /// Sends home the batches that are not yet full. Call it before the thread goes idle.
  void flush() noexcept {
    if (unsent_ != 0) send_all();
  }

  /// Ends the heap, and returns how many of its blocks are free.
  [[nodiscard]] std::size_t close() noexcept;

  /// When a worker that is running tiny tasks from this heap expects to have caught up with it.
  /// Any thread; relaxed, as it is a hint.
  [[nodiscard]] Atomic<Ticks>& caught_up_by() noexcept { return caught_up_by_; }

 private:
  struct Pool {
    std::uint64_t* word = nullptr;  // of some slab's map; blocks are taken from it while it has any
    std::byte* first = nullptr;     // the block of its lowest bit
    Slab* with_room = nullptr;      // a list
  };

  // Blocks on their way to another heap.
  struct Batch {
    Heap* home = nullptr;
    RemoteFreeBatch* first = nullptr;
    RemoteFreeBatch* last = nullptr;
    FreeBits* open = nullptr;  // in the first; the next block is likely to be of the same word
    std::size_t blocks = 0;

    void add(FreeBits place) noexcept {
      open->bits |= place.bits;
      ++blocks;
    }
  };

  // Blocks come back cold, from other cores. More hides a longer way, and fetches more in vain.
  static constexpr std::size_t fetched_ahead = 12;

  static void prefetch(const std::byte* block) noexcept {
    prefetch_to_write(block);
    prefetch_to_write(block + cache_line);
  }

  TAKT_FAST_PATH std::byte* take(std::size_t size_class) {
    const Pool& pool = pools_[size_class];
    if (pool.word == nullptr || *pool.word == 0) [[unlikely]] {
      refill(size_class);
    }
    const std::size_t size = SizeClass::size(size_class);
    const std::uint64_t word = *pool.word;
    const int index = std::countr_zero(word);
    *pool.word = word & (word - 1);
    std::byte* const block = pool.first + static_cast<std::size_t>(index) * size;
    if ((word >> index >> fetched_ahead & 1) != 0) prefetch(block + fetched_ahead * size);
    unpoison(block, size);
    return block;
  }

  void mark_free(Slab& slab, FreeBits free_bits) noexcept {
    *free_bits.word |= free_bits.bits;
    if (!slab.has_room) list(slab);
  }

  void list(Slab& slab) noexcept {
    slab.has_room = true;
    slab.next_with_room = std::exchange(pools_[slab.size_class].with_room, &slab);
  }

  std::byte* allocate_large(std::size_t size, std::size_t alignment);
  void refill(std::size_t size_class);
  void unload(RemoteFreeBatch* batches) noexcept;
  void send_home(Slab& slab, std::byte* block) noexcept;
  void send(std::size_t size_class) noexcept;
  void send_all() noexcept;
  static void free_alone(std::byte* block) noexcept;

  // The owner's.
  Arena* arena_;
  std::uint64_t unsent_ = 0;  // a bit for each size class whose batch may hold blocks
  std::array<Pool, SizeClass::count> pools_{};
  std::array<Batch, SizeClass::count> batches_{};

  // Any thread adds to these.
  alignas(cache_line) std::array<ClosableList<RemoteFreeBatch>, SizeClass::count> returned_{};
  alignas(cache_line) Atomic<Ticks> caught_up_by_{0};
};

}  // namespace takt::detail
