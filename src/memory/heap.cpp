#include "memory/heap.hpp"

#include <bit>
#include <cstring>
#include <limits>
#include <mutex>
#include <utility>

namespace takt::detail {
namespace {

constexpr std::size_t all_batches = std::numeric_limits<std::size_t>::max();

std::size_t lowest_bit(std::uint64_t bits) noexcept {
  return static_cast<std::size_t>(std::countr_zero(bits));
}

std::size_t count_bits(std::uint64_t bits) noexcept {
  return static_cast<std::size_t>(std::popcount(bits));
}

// A block with a slab to itself is never cached, as only the owner could then give it back.
bool is_cacheable(std::size_t size_class) noexcept {
  return SizeClass::size(size_class) <= SizeClass::largest_shared;
}

SlabList take_some(SlabList& from, std::size_t most) noexcept {
  SlabList taken;
  for (; most != 0 && from.newest() != nullptr; --most) {
    Slab::Map& map = *from.newest();
    from.remove(map);
    taken.add(map);
  }
  return taken;
}

}  // namespace

TAKT_SLOW_PATH std::byte* Heap::allocate_large(std::size_t size, std::size_t alignment) {
  if (size > SizeClass::largest || alignment > SizeClass::largest_shared) {
    return source_->allocate_unpooled(size, alignment);
  }
  const std::size_t size_class = SizeClass::of(size);
  std::byte* const block = take(size_class);
  if (!is_cacheable(size_class)) caches_[size_class] = {};
  return block;
}

void Heap::stock() {
  for (std::size_t size_class = 0; size_class <= SizeClass::of(tuning::largest_block_stocked);
       ++size_class) {
    const std::size_t wanted =
        is_cacheable(size_class) ? tuning::small_blocks_stocked : tuning::large_blocks_stocked;
    for (std::size_t blocks = 0; blocks < wanted;) {
      Slab& slab = source_->take_slab(*this, size_class);
      const std::size_t bytes = slab.blocks * SizeClass::size(size_class);
      unpoison(slab.block(0), bytes);
      std::memset(slab.block(0), 0, bytes);
      poison(slab.block(0), bytes);
      blocks += slab.blocks;
      const std::lock_guard lock{lock_};
      pools_[size_class].empty.add(slab.map);
    }
  }
}

TAKT_SLOW_PATH void Heap::refill(std::size_t size_class) {
  Cache& cache = caches_[size_class];
  {
    std::unique_lock lock{lock_};
    mark_free(std::exchange(cache.freed, {}));
    Slab* slab = find_room(size_class);
    if (slab == nullptr) {
      lock.unlock();  // the source may trim this very heap
      slab = &source_->take_slab(*this, size_class);
      lock.lock();
      pools_[size_class].empty.add(slab->map);
    }
    take_word(*slab);
  }
  cached_ |= std::uint64_t{1} << size_class;
  std::uint64_t rest = cache.ready.bits;
  for (std::size_t count = 0; count < tuning::blocks_fetched_ahead && rest != 0; ++count) {
    prefetch(cache.first + lowest_bit(rest) * SizeClass::size(size_class));
    rest &= rest - 1;
  }
}

// Slabs that are in use come first, so that the empty ones stay empty.
Slab* Heap::find_room(std::size_t size_class) noexcept {
  Pool& pool = pools_[size_class];
  if (pool.partly_used.newest() == nullptr && pool.empty.newest() == nullptr) {
    const std::size_t left =
        tuning::batches_per_refill - unpack(pool.arrived, tuning::batches_per_refill);
    if (collect(size_class)) unpack(pool.arrived, left);
  }
  const Slab::Map* map = pool.partly_used.newest();
  if (map == nullptr) map = pool.empty.newest();
  return map != nullptr ? &Slab::of(map) : nullptr;
}

// Moves the lowest word that has a free block from the slab's map to the owner's cache.
void Heap::take_word(Slab& slab) noexcept {
  Slab::Map& map = slab.map;
  Pool& pool = pools_[slab.size_class];
  if (map.free_blocks == slab.blocks) {
    pool.empty.remove(map);
    pool.partly_used.add(map);
  }
  std::size_t at = 0;
  while (map.bits[at] == 0) ++at;
  Cache& cache = caches_[slab.size_class];
  cache.ready = {&map.bits[at], std::exchange(map.bits[at], 0)};
  cache.first = slab.block(at * FreeBits::blocks_per_word);
  const std::size_t count = count_bits(cache.ready.bits);
  blocks_out_ += count;
  map.free_blocks -= count;
  if (map.free_blocks == 0) pool.partly_used.remove(map);
}

void Heap::mark_free(FreeBits free_bits) noexcept {
  if (free_bits.bits == 0) return;  // its slab may have left this heap
  Slab& slab = Slab::of(free_bits.word);
  Slab::Map& map = slab.map;
  Pool& pool = pools_[slab.size_class];
  if (map.free_blocks == 0) pool.partly_used.add(map);
  *free_bits.word |= free_bits.bits;
  const std::size_t count = count_bits(free_bits.bits);
  blocks_out_ -= count;
  map.free_blocks += count;
  if (map.free_blocks == slab.blocks) {
    pool.partly_used.remove(map);
    pool.empty.add(map);
    with_empty_ |= std::uint64_t{1} << slab.size_class;
  }
}

// Enters up to `most` of the batches in the maps, and returns how many.
std::size_t Heap::unpack(RemoteFreeBatch*& batches, std::size_t most) noexcept {
  std::size_t count = 0;
  for (; batches != nullptr && count < most; ++count) {
    std::exchange(batches, batches->next)->unpack([this](FreeBits bits) { mark_free(bits); });
  }
  return count;
}

TAKT_SLOW_PATH void Heap::free_in_another_word(std::size_t size_class, FreeBits place) noexcept {
  if (is_cacheable(size_class)) {
    std::swap(caches_[size_class].freed, place);
    cached_ |= std::uint64_t{1} << size_class;
    if (place.bits == 0) return;
  }
  const std::lock_guard lock{lock_};
  mark_free(place);
}

void Heap::rest() noexcept {
  flush();
  if (cached_ == 0) return;
  const std::lock_guard lock{lock_};
  for (; cached_ != 0; cached_ &= cached_ - 1) {
    const Cache cache = std::exchange(caches_[lowest_bit(cached_)], {});
    mark_free(cache.ready);
    mark_free(cache.freed);
  }
}

// Takes the `returned_` list, unless batches are left from the last time. False if they are.
bool Heap::collect(std::size_t size_class) noexcept {
  Pool& pool = pools_[size_class];
  if (pool.arrived != nullptr) return false;
  if (!returned_[size_class].empty()) pool.arrived = returned_[size_class].take();
  return true;
}

// A pass takes each `returned_` list once, so it ends however fast blocks come back.
bool Heap::trim_some() noexcept {
  std::unique_lock lock{lock_};
  const bool has_slabs = blocks_out_ != 0 || with_empty_ != 0;
  for (std::size_t left = tuning::batches_per_trim_step;
       has_slabs && trim_.size_class < SizeClass::count;) {
    Pool& pool = pools_[trim_.size_class];
    trim_.has_collected = trim_.has_collected || collect(trim_.size_class);
    left -= unpack(pool.arrived, left);
    const SlabList empty = take_some(pool.empty, tuning::slabs_per_trim_step);
    if (trim_.has_collected && pool.arrived == nullptr && pool.empty.newest() == nullptr) {
      with_empty_ &= ~(std::uint64_t{1} << trim_.size_class);
      trim_ = {.size_class = trim_.size_class + 1};
    }
    if (left == 0 || empty.newest() != nullptr) {
      lock.unlock();
      source_->put_back(empty);
      return true;
    }
  }
  trim_ = {};
  return false;
}

// A batch is only sent when a block of another word is freed, so that blocks which were allocated
// in a row come back together.
TAKT_SLOW_PATH void Heap::free_remote(Slab& slab, std::byte* block) noexcept {
  if (slab.source != source_) return free_without_heap(block);
  const std::size_t size = SizeClass::size(slab.size_class);
  Outgoing& batch = outgoing_[slab.size_class];
  if (batch.owner != slab.owner || batch.blocks * size >= tuning::remote_free_bytes) {
    send(slab.size_class);
    batch.owner = slab.owner;
    unsent_ |= std::uint64_t{1} << slab.size_class;
  }
  const FreeBits place = slab.place_of(block);
  batch.open = batch.first != nullptr ? batch.first->bits_for(place.word) : nullptr;
  if (batch.open != nullptr) return batch.add(place);
  batch.first = RemoteFreeBatch::make(block, batch.first);
  if (batch.last == nullptr) batch.last = batch.first;
  ++batch.blocks;
  if (size >= tuning::remote_free_bytes) send(slab.size_class);
}

TAKT_SLOW_PATH void Heap::send(std::size_t size_class) noexcept {
  const Outgoing batch = std::exchange(outgoing_[size_class], {});
  if (batch.owner == nullptr) return;
  // Never refused: the arena flushes every heap before it closes any.
  static_cast<void>(batch.owner->returned_[size_class].push(batch.first, batch.last));
}

void Heap::send_all() noexcept {
  for (; unsent_ != 0; unsent_ &= unsent_ - 1) {
    send(lowest_bit(unsent_));
  }
}

TAKT_SLOW_PATH void Heap::free_without_heap(std::byte* block) noexcept {
  Slab& slab = Slab::of(block);
  if (slab.owner == nullptr) return slab.source->free_unpooled(slab);
  poison(block, SizeClass::size(slab.size_class));
  if (!slab.owner->returned_[slab.size_class].push(RemoteFreeBatch::make(block, nullptr))) {
    slab.source->forget_block();
  }
}

std::size_t Heap::close() noexcept {
  const std::lock_guard lock{lock_};
  for (Pool& pool : pools_) unpack(pool.arrived, all_batches);
  for (ClosableList<RemoteFreeBatch>& list : returned_) {
    RemoteFreeBatch* batches = list.close();
    unpack(batches, all_batches);
  }
  return blocks_out_;
}

}  // namespace takt::detail
