#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

#include "base/tuning.hpp"
#include "memory/poison.hpp"
#include "memory/remote_free_batch.hpp"
#include "memory/slab.hpp"
#include "memory/slab_source.hpp"
#include "sync/closable_list.hpp"
#include "sync/spin_lock.hpp"

namespace takt::detail {

/// One thread's pools of blocks. A block always goes back to the heap that it came from: at once on
/// that heap's own thread, and otherwise in a batch. A slab's blocks are handed out in the order of
/// their addresses, however they came back.
///
/// The owner keeps a few blocks of each size to itself. All the rest is under a lock, so that any
/// thread can take away the slabs that are empty. See README.md.
class Heap {
 public:
  explicit Heap(SlabSource& source) noexcept : source_(&source) {}

  /// Throws what the memory resource throws.
  [[nodiscard]] TAKT_FAST_PATH std::byte* allocate(std::size_t size, std::size_t alignment) {
    size = round_up(size, alignment);
    if (size > SizeClass::largest_stepped) [[unlikely]] {
      return allocate_large(size, alignment);
    }
    return take(SizeClass::of(size));
  }

  /// Takes slabs for every usual size now, and touches their pages. Unless the heap is trimmed, its
  /// owner then needs the source only for an unusual number of blocks. Throws like `allocate`.
  void stock();

  /// Frees a block of any heap or arena.
  void free(std::byte* block) noexcept {
    Slab& slab = Slab::of(block);
    if (slab.owner == nullptr) return free_without_heap(block);
    poison(block, SizeClass::size(slab.size_class));
    const FreeBits place = slab.place_of(block);
    if (slab.owner == this) return free_own(slab.size_class, place);
    Outgoing& batch = outgoing_[slab.size_class];
    if (batch.open == nullptr || batch.open->word != place.word) return free_remote(slab, block);
    batch.add(place);
  }

  /// Frees a block through `heap`, which is the caller's, or null if it has none. Without a heap,
  /// this may race with the end of the block's scheduler, or come after it.
  static void free(Heap* heap, std::byte* block) noexcept {
    heap != nullptr ? heap->free(block) : free_without_heap(block);
  }

  /// Sends the batches that are not yet full to their heaps. Call it before the thread leaves the
  /// scheduler.
  void flush() noexcept {
    if (unsent_ != 0) send_all();
  }

  /// Flushes, and gives up the owner's cached blocks, so that they keep no slab from being trimmed.
  /// Call it before the thread sleeps or ends.
  void rest() noexcept;

  /// Any thread. Does a bounded part of giving the empty slabs back to the source. True if there is
  /// more to do.
  [[nodiscard]] bool trim_some() noexcept;

  /// Ends the heap, and returns how many of its blocks are in use. Needs `rest` on every heap.
  [[nodiscard]] std::size_t close() noexcept;

 private:
  // Free blocks that the owner has to itself. Their bits are clear in their slabs' maps.
  struct Cache {
    FreeBits ready;              // blocks are taken from these
    std::byte* first = nullptr;  // the block that bit 0 of that word stands for
    FreeBits freed;              // blocks that the owner has freed in one other word
  };

  // The slabs of one size class. A slab with no free block is in neither list.
  struct Pool {
    SlabList partly_used;
    SlabList empty;
    RemoteFreeBatch* arrived = nullptr;  // taken from `returned_`, and not yet in the maps
  };

  // How far the present pass of `trim_some` has come.
  struct TrimPosition {
    std::size_t size_class = 0;
    bool has_collected = false;  // it has taken the `returned_` list of that class
  };

  // Blocks of one other heap that this thread has freed, as a chain of batches that is not yet
  // sent.
  struct Outgoing {
    Heap* owner = nullptr;
    RemoteFreeBatch* first = nullptr;
    RemoteFreeBatch* last = nullptr;
    FreeBits* open = nullptr;  // in `first`; the next block to be freed is likely to be of its word
    std::size_t blocks = 0;

    void add(FreeBits place) noexcept {
      open->bits |= place.bits;
      ++blocks;
    }
  };

  static void prefetch(const std::byte* block) noexcept {
    prefetch_to_write(block);
    prefetch_to_write(block + cache_line);
  }

  TAKT_FAST_PATH std::byte* take(std::size_t size_class) {
    constexpr std::size_t ahead = tuning::blocks_fetched_ahead;
    Cache& cache = caches_[size_class];
    if (cache.ready.bits == 0) [[unlikely]] {
      refill(size_class);
    }
    const std::size_t size = SizeClass::size(size_class);
    const std::uint64_t bits = cache.ready.bits;
    const int index = std::countr_zero(bits);
    cache.ready.bits = bits & (bits - 1);
    std::byte* const block = cache.first + static_cast<std::size_t>(index) * size;
    if ((bits >> index >> ahead & 1) != 0) prefetch(block + ahead * size);
    unpoison(block, size);
    return block;
  }

  void free_own(std::size_t size_class, FreeBits place) noexcept {
    Cache& cache = caches_[size_class];
    if (place.word == cache.ready.word) {
      cache.ready.bits |= place.bits;
    } else if (place.word == cache.freed.word) {
      cache.freed.bits |= place.bits;
    } else {
      free_in_another_word(size_class, place);
    }
  }

  std::byte* allocate_large(std::size_t size, std::size_t alignment);
  void refill(std::size_t size_class);
  void free_in_another_word(std::size_t size_class, FreeBits place) noexcept;
  void free_remote(Slab& slab, std::byte* block) noexcept;
  void send(std::size_t size_class) noexcept;
  void send_all() noexcept;
  static void free_without_heap(std::byte* block) noexcept;

  // These need the lock.
  [[nodiscard]] Slab* find_room(std::size_t size_class) noexcept;
  void take_word(Slab& slab) noexcept;
  void mark_free(FreeBits free_bits) noexcept;
  [[nodiscard]] bool collect(std::size_t size_class) noexcept;
  std::size_t unpack(RemoteFreeBatch*& batches, std::size_t most) noexcept;

  // Only the owner uses these.
  SlabSource* source_;
  std::uint64_t unsent_ = 0;  // a bit for each size class whose batch may hold blocks
  std::uint64_t cached_ = 0;  // a bit for each size class whose cache may hold blocks
  std::array<Cache, SizeClass::count> caches_{};
  std::array<Outgoing, SizeClass::count> outgoing_{};

  SpinLock lock_;                 // guards these, and the maps of this heap's slabs
  std::uint64_t with_empty_ = 0;  // a bit for each size class that may have an empty slab
  std::size_t blocks_out_ = 0;    // blocks that no map shows as free
  TrimPosition trim_;
  std::array<Pool, SizeClass::count> pools_{};

  // Any thread adds to these. They are emptied under the lock.
  alignas(cache_line) std::array<ClosableList<RemoteFreeBatch>, SizeClass::count> returned_{};
};

}  // namespace takt::detail
