#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "sync/closable_list.hpp"
#include "task/free_list.hpp"
#include "task/poison.hpp"
#include "task/slab.hpp"

namespace takt::detail {

/// One thread's pools of blocks. A block always goes back to the heap that it came from: at once on
/// that heap's own thread, and otherwise in a batch. See README.md.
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
    const Slab& slab = Slab::of(block);
    if (slab.owner != this) return send_home(slab, block);
    poison(block, SizeClass::size(slab.size_class));
    pools_[slab.size_class].free.push(block);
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

  /// Ends the heap, and returns how many of its blocks are still in use.
  [[nodiscard]] std::size_t close() noexcept;

 private:
  struct Pool {
    FreeList free;
    std::byte* fresh = nullptr;  // the part of the newest slab that was never used
    std::byte* fresh_end = nullptr;
  };

  // Blocks on their way to another heap.
  struct Batch {
    Heap* home = nullptr;
    FreeList blocks;
    Carrier* last = nullptr;
    std::size_t bytes = 0;
  };

  TAKT_FAST_PATH std::byte* take(std::size_t size_class) {
    FreeList& list = pools_[size_class].free;
    const std::size_t size = SizeClass::size(size_class);
    std::byte* const block = list.empty() ? refill(size_class) : list.pop(size);
    unpoison(block, size);
    return block;
  }

  std::byte* allocate_large(std::size_t size, std::size_t alignment);
  std::byte* refill(std::size_t size_class);
  void send_home(const Slab& slab, std::byte* block) noexcept;
  void send(std::size_t size_class) noexcept;
  void send_all() noexcept;
  static void free_alone(std::byte* block) noexcept;

  // The owner's.
  Arena* arena_;
  std::size_t blocks_made_ = 0;
  std::uint64_t unsent_ = 0;  // a bit for each size class whose batch may hold blocks
  std::array<Pool, SizeClass::count> pools_{};
  std::array<Batch, SizeClass::count> batches_{};

  // Any thread adds to these.
  alignas(cache_line) std::array<ClosableList<Carrier>, SizeClass::count> returned_{};
};

}  // namespace takt::detail
