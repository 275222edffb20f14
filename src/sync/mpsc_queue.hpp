#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <utility>

#include "base/atomic.hpp"
#include "base/cpu.hpp"
#include "sync/backoff.hpp"
#include "sync/spin_lock.hpp"

namespace takt::detail {

/// Hands out blocks that are aligned to their size, which is a power of two.
template <class Memory>
concept ChunkMemory = requires(Memory& memory, std::byte* block, std::size_t size) {
  { memory.allocate(size, size) } -> std::same_as<std::byte*>;
  memory.free(block);
};

/// An unbounded queue with many producers and one consumer at a time, in one total order. It holds
/// *inline records*, whose bytes lie in the queue itself, and *pointer records*, which are pointers
/// to `Item`. Both start with one cell, which is zero until the record is complete. See README.md.
///
/// `Type` describes an inline record: `cells_of(type)` says how many cells follow the first.
template <class Type, class Item, std::size_t ChunkBytes = 4096>
class MpscQueue {
 public:
  using Cell = Atomic<std::uintptr_t>;
  static constexpr std::size_t chunk_bytes = ChunkBytes;

  /// An inline record, or else a pointer record, or neither if `remove_pointers` came first.
  struct Record {
    const Type* type = nullptr;
    Cell* contents = nullptr;  // stays valid until the next `pop`
    Item* pointer = nullptr;
    bool flag = false;  // an inline record's, for its producer to use
  };

  // Producers. Each push is a seq_cst operation, which `empty` sees at once; the consumer may have
  // to wait a moment for the record itself. A push throws what `memory` throws, and then adds
  // nothing.

  void push_inline(ChunkMemory auto& memory, const Type& type, std::invocable<Cell*> auto write,
                   bool flag = false) {
    Cell* const first = reserve(memory, 1 + cells_of(type));
    write(first + 1);
    first->store(tagged(&type, flag ? flagged_inline_tag : inline_tag),
                 release);  // pairs with `await`
  }

  void push_pointer(ChunkMemory auto& memory, Item& item) {
    reserve(memory, 1)->store(tagged(&item, pointer_tag), release);  // pairs with `await`
  }

  // Any thread.

  [[nodiscard]] bool empty() const noexcept { return head_.load(relaxed) == tail_.load(seq_cst); }

  /// Removes every pointer record, even while the consumer is busy. It first fixes which records it
  /// will visit, and does nothing unless `allowed()` is then true.
  void remove_pointers(std::predicate auto allowed, std::invocable<Item&> auto take) noexcept {
    sweep(allowed, [&](Cell& cell, std::uintptr_t word) {
      if (Item* const item = is_inline(word) ? nullptr : claim_pointer(cell)) take(*item);
    });
  }

  /// Counts the records one by one.
  [[nodiscard]] std::size_t size() noexcept {
    std::size_t count = 0;
    sweep([] { return true; }, [&count](Cell&, std::uintptr_t) { ++count; });
    return count;
  }

  // The consumer.

  /// Lets `pop` reach everything that has been pushed by now, and no further.
  void mark() noexcept { mark_ = tail_.load(seq_cst); }

  [[nodiscard]] bool at_mark() const noexcept { return head_.load(relaxed) == mark_; }

  /// Needs `!at_mark()`.
  Record pop(ChunkMemory auto& memory) noexcept {
    Cell* at = head_.load(relaxed);
    std::uintptr_t word = await(*at);
    if (tag_of(word) == jump) [[unlikely]] {
      at = follow(memory, at, untagged<Cell>(word));
      word = await(*at);
    }
    if (is_inline(word)) {
      const auto* const type = untagged<const Type>(word);
      head_.store(at + 1 + cells_of(*type), release);  // pairs with `sweep`
      return {.type = type, .contents = at + 1, .flag = tag_of(word) == flagged_inline_tag};
    }
    head_.store(at + 1, release);  // pairs with `sweep`
    return {.pointer = claim_pointer(*at)};
  }

  /// If the queue is empty, frees its last chunk. Needed before destruction.
  void shrink(ChunkMemory auto& memory) noexcept {
    const std::lock_guard lock{chunks_};
    Cell* head = head_.load(relaxed);
    if (head == &stub_) return;
    stub_.store(0, relaxed);
    if (!tail_.compare_exchange_strong(head, &stub_, seq_cst)) return;
    head_.store(&stub_, relaxed);
    mark_ = &stub_;
    free_chunk(memory, head);
  }

 private:
  // The low bits of a record's first cell.
  static constexpr std::uintptr_t inline_tag = 0;
  static constexpr std::uintptr_t flagged_inline_tag = 1;
  static constexpr std::uintptr_t pointer_tag = 2;
  static constexpr std::uintptr_t jump = 3;
  static constexpr std::uintptr_t tag_bits = 3;
  static constexpr std::size_t chunk_cells = ChunkBytes / sizeof(Cell);

  static std::uintptr_t tagged(const void* address, std::uintptr_t tag) noexcept {
    return reinterpret_cast<std::uintptr_t>(address) | tag;
  }
  static std::uintptr_t tag_of(std::uintptr_t word) noexcept { return word & tag_bits; }
  static bool is_inline(std::uintptr_t word) noexcept { return tag_of(word) <= flagged_inline_tag; }
  template <class T>
  static T* untagged(std::uintptr_t word) noexcept {
    return reinterpret_cast<T*>(word & ~tag_bits);  // NOLINT(performance-no-int-to-ptr)
  }

  // It reads no memory, as the tail that a slow producer has loaded may be in a freed chunk.
  static std::size_t offset_of(const Cell* cell) noexcept {
    return reinterpret_cast<std::uintptr_t>(cell) % ChunkBytes / sizeof(Cell);
  }

  // Zeroing a chunk also brings all its lines to the producer at once, not one miss at a time.
  static Cell* make_chunk(ChunkMemory auto& memory) {
    auto* const cells = reinterpret_cast<Cell*>(memory.allocate(ChunkBytes, ChunkBytes));
    for (std::size_t at = 0; at < chunk_cells; ++at) std::construct_at(cells + at, 0U);
    return cells;
  }

  void free_chunk(ChunkMemory auto& memory, Cell* inside) noexcept {
    if (inside == &stub_) return;
    Cell* const cells = inside - offset_of(inside);
    std::destroy_n(cells, chunk_cells);
    memory.free(reinterpret_cast<std::byte*>(cells));
  }

  Cell* reserve(ChunkMemory auto& memory, std::size_t cells) {
    Cell* tail = tail_.load(relaxed);
    return reserve_in_last_chunk(cells, tail) ? tail : reserve_in_new_chunk(memory, cells, tail);
  }

  // On success the cells begin at `tail`. A chunk's last cell is never reserved, so there is always
  // room for a jump.
  bool reserve_in_last_chunk(std::size_t cells, Cell*& tail) noexcept {
    while (tail != &stub_ && offset_of(tail) + cells < chunk_cells) {
      if (tail_.compare_exchange_strong(tail, tail + cells, seq_cst)) return true;
    }
    return false;
  }

  // Of the producers that find a chunk full together, only one adds the next.
  TAKT_SLOW_PATH Cell* reserve_in_new_chunk(ChunkMemory auto& memory, std::size_t cells,
                                            Cell* tail) {
    Cell* const chunk = make_chunk(memory);
    while (!tail_.compare_exchange_weak(tail, chunk + cells, seq_cst)) {
      if (!reserve_in_last_chunk(cells, tail)) continue;
      free_chunk(memory, chunk);
      return tail;
    }
    tail->store(tagged(chunk, jump), release);  // pairs with `await`
    return chunk;
  }

  // Visits the first cell of each record that is queued, and what that holds.
  void sweep(auto allowed, auto visit) noexcept {
    const std::lock_guard lock{chunks_};
    Cell* at = head_.load(acquire);  // pairs with `pop`
    const Cell* const end = tail_.load(seq_cst);
    if (!allowed()) return;
    while (at != end) {
      const std::uintptr_t word = await(*at);
      if (tag_of(word) == jump) {
        at = untagged<Cell>(word);
        continue;
      }
      visit(*at, word);
      at += is_inline(word) ? 1 + cells_of(*untagged<const Type>(word)) : 1;
    }
  }

  // Spins, since the producer of a reserved record is a few instructions from completing it.
  static std::uintptr_t await(const Cell& cell) noexcept {
    for (Backoff backoff;; backoff.pause()) {
      if (const std::uintptr_t word = cell.load(acquire)) return word;  // pairs with the pushes
    }
  }

  static Item* claim_pointer(Cell& cell) noexcept {
    return untagged<Item>(cell.exchange(pointer_tag, relaxed));  // `await` has acquired it
  }

  TAKT_SLOW_PATH Cell* follow(ChunkMemory auto& memory, Cell* from, Cell* to) noexcept {
    {
      const std::lock_guard lock{chunks_};
      head_.store(to, relaxed);
    }
    free_chunk(memory, from);
    return to;
  }

  // Written by producers.
  alignas(cache_line) Atomic<Cell*> tail_{&stub_};
  Cell stub_{0};  // stands for a full chunk while there is none

  // Written by the consumer.
  alignas(cache_line) Atomic<Cell*> head_{&stub_};
  Cell* mark_ = &stub_;  // between the head and the tail
  SpinLock chunks_;      // keeps the head's chunk alive for `sweep`
};

}  // namespace takt::detail
