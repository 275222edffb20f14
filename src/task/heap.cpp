#include "task/heap.hpp"

#include <bit>
#include <utility>

#include "task/arena.hpp"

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

TAKT_SLOW_PATH std::byte* Heap::refill(std::size_t size_class) {
  Pool& pool = pools_[size_class];
  const std::size_t size = SizeClass::size(size_class);
  if (!returned_[size_class].empty()) {
    pool.free = FreeList{returned_[size_class].take()};
    return pool.free.pop(size);
  }
  if (pool.fresh == pool.fresh_end) {
    const std::span<std::byte> blocks = arena_->make_slab(*this, size_class);
    pool.fresh = blocks.data();
    pool.fresh_end = blocks.data() + blocks.size();
  }
  ++blocks_made_;
  return std::exchange(pool.fresh, pool.fresh + size);
}

void Heap::send_home(const Slab& slab, std::byte* block) noexcept {
  if (slab.owner == nullptr || slab.arena != arena_) return free_alone(block);
  const std::size_t size = SizeClass::size(slab.size_class);
  poison(block, size);
  Batch& batch = batches_[slab.size_class];
  if (batch.home != slab.owner) {
    send(slab.size_class);
    batch.home = slab.owner;
    unsent_ |= std::uint64_t{1} << slab.size_class;
  }
  batch.blocks.push(block);
  if (batch.last == nullptr) batch.last = batch.blocks.top();
  batch.bytes += size;
  if (batch.bytes >= batch_bytes) send(slab.size_class);
}

TAKT_SLOW_PATH void Heap::send(std::size_t size_class) noexcept {
  const Batch batch = std::exchange(batches_[size_class], {});
  if (batch.home == nullptr) return;
  // Never refused: the arena flushes every heap before it closes any.
  static_cast<void>(batch.home->returned_[size_class].push(batch.blocks.top(), batch.last));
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
  if (!slab.owner->returned_[slab.size_class].push(Carrier::make(block, nullptr))) {
    slab.arena->forget_block();
  }
}

std::size_t Heap::close() noexcept {
  std::size_t in_use = blocks_made_;
  for (const Pool& pool : pools_) in_use -= pool.free.count();
  for (ClosableList<Carrier>& list : returned_) in_use -= FreeList{list.close()}.count();
  return in_use;
}

}  // namespace takt::detail
