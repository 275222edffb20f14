#include "memory/heap.hpp"

#include <bit>
#include <utility>

#include "memory/arena.hpp"

namespace takt::detail {
namespace {

// A larger batch takes its owner's cache line less often, and keeps more memory out of use.
constexpr std::size_t batch_bytes = 8192;

}  // namespace

TAKT_SLOW_PATH std::byte* Heap::allocate_large(std::size_t size, std::size_t alignment) {
  if (size > SizeClass::largest || alignment > SizeClass::largest_shared) {
    return arena_->allocate_unpooled(size, alignment);
  }
  return take(SizeClass::of(size));
}

// Finds a word with a free block.
TAKT_SLOW_PATH void Heap::refill(std::size_t size_class) {
  Pool& pool = pools_[size_class];
  for (;;) {
    if (pool.with_room == nullptr && !returned_[size_class].empty())
      unload(returned_[size_class].take());
    if (pool.with_room == nullptr) list(arena_->make_slab(*this, size_class));
    Slab& slab = *pool.with_room;
    for (std::size_t at = 0; at < slab.map.size(); ++at) {
      if (slab.map[at] == 0) continue;
      pool.word = &slab.map[at];
      pool.first = slab.block(at * FreeBits::blocks_per_word);
      if (~*pool.word == 0) slab.begun_at[at].store(ticks(), relaxed);
      std::uint64_t rest = *pool.word;
      for (std::size_t count = 0; count < fetched_ahead && rest != 0; ++count, rest &= rest - 1)
        prefetch(pool.first +
                 static_cast<std::size_t>(std::countr_zero(rest)) * SizeClass::size(size_class));
      return;
    }
    slab.has_room = false;
    pool.with_room = slab.next_with_room;
  }
}

void Heap::unload(RemoteFreeBatch* batches) noexcept {
  while (batches != nullptr) {
    std::exchange(batches, batches->next)->unload([this](FreeBits free_bits) {
      mark_free(Slab::of(free_bits.word), free_bits);
    });
  }
}

// A batch ends between words, so that blocks which were allocated in a row come back as one.
TAKT_SLOW_PATH void Heap::send_home(Slab& slab, std::byte* block) noexcept {
  if (slab.arena != arena_) return free_alone(block);
  const std::size_t size = SizeClass::size(slab.size_class);
  Batch& batch = batches_[slab.size_class];
  if (batch.home != slab.owner || batch.blocks * size >= batch_bytes) {
    send(slab.size_class);
    batch.home = slab.owner;
    unsent_ |= std::uint64_t{1} << slab.size_class;
  }
  const FreeBits place = slab.place_of(block);
  batch.open = batch.first != nullptr ? batch.first->bits_for(place.word) : nullptr;
  if (batch.open != nullptr) return batch.add(place);
  batch.first = RemoteFreeBatch::make(block, batch.first);
  if (batch.last == nullptr) batch.last = batch.first;
  ++batch.blocks;
  if (size >= batch_bytes) send(slab.size_class);
}

TAKT_SLOW_PATH void Heap::send(std::size_t size_class) noexcept {
  const Batch batch = std::exchange(batches_[size_class], {});
  if (batch.home == nullptr) return;
  // Never refused: the arena flushes every heap before it closes any.
  static_cast<void>(batch.home->returned_[size_class].push(batch.first, batch.last));
}

void Heap::send_all() noexcept {
  for (; unsent_ != 0; unsent_ &= unsent_ - 1) {
    send(static_cast<std::size_t>(std::countr_zero(unsent_)));
  }
}

TAKT_SLOW_PATH void Heap::free_alone(std::byte* block) noexcept {
  Slab& slab = Slab::of(block);
  if (slab.owner == nullptr) return slab.arena->free_unpooled(slab);
  poison(block, SizeClass::size(slab.size_class));
  if (!slab.owner->returned_[slab.size_class].push(RemoteFreeBatch::make(block, nullptr))) {
    slab.arena->forget_block();
  }
}

std::size_t Heap::close() noexcept {
  for (ClosableList<RemoteFreeBatch>& list : returned_) unload(list.close());
  std::size_t free_blocks = 0;
  for (const Pool& pool : pools_) {
    for (const Slab* slab = pool.with_room; slab != nullptr; slab = slab->next_with_room) {
      for (const std::uint64_t word : slab->map)
        free_blocks += static_cast<std::size_t>(std::popcount(word));
    }
  }
  return free_blocks;
}

}  // namespace takt::detail
