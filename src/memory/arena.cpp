#include "memory/arena.hpp"

#include <algorithm>
#include <new>

#include "base/tuning.hpp"
#include "memory/poison.hpp"
#include "os/os.hpp"

namespace takt::detail {

Arena::Owner Arena::make(Runtime* runtime, std::pmr::memory_resource& upstream, Heaps heaps) {
  return Owner{new Arena(runtime, upstream, heaps)};
}

Arena::Arena(Runtime* runtime, std::pmr::memory_resource& upstream, Heaps heaps) noexcept
    : runtime_(runtime), stocks_heaps_(heaps == Heaps::stocked), upstream_(&upstream) {
  for (std::size_t at = last_shared_class; at < SizeClass::count; ++at)
    stock_for(at) = SlabStock{at};
}

Arena::~Arena() {
  for (SlabStock& stock : stocks_) {
    while (const Region* const region = stock.take_any()) give_back(*region);
  }
}

Heap& Arena::make_heap() {
  std::unique_lock lock{mutex_};
  Heap& heap = heaps_.emplace_front(*this);
  lock.unlock();
  if (stocks_heaps_) heap.stock();
  return heap;
}

SlabStock& Arena::stock_for(std::size_t size_class) noexcept {
  return stocks_[std::max(size_class, last_shared_class) - last_shared_class];
}

// A large arena looks for empty slabs in the heaps before it grows. If that finds only a few it
// grows all the same, so that it does not have to look again at once.
Slab& Arena::take_slab(Heap& owner, std::size_t size_class) {
  std::unique_lock lock{mutex_};
  SlabStock& stock = stock_for(size_class);
  if (stock.spare() == 0 &&
      (stocks_heaps_ || stock.held_bytes() < tuning::reuse_before_growing_bytes ||
       !reclaim(lock, stock))) {
    for (const std::size_t wanted = stock.growth(); stock.spare() < wanted;) {
      stock.add(*obtain(stock.region_bytes(), Slab::bytes).region);
    }
  }
  Slab& slab = stock.take();
  lock.unlock();
  slab.source = this;
  slab.owner = &owner;
  slab.cut(size_class);
  poison(slab.block(0), slab.blocks * SizeClass::size(size_class));
  return slab;
}

// Trims heaps until the stock has enough spare slabs, and says whether it has. It goes no further,
// as the caller is in the middle of an allocation. Heaps are only ever added at the front of the
// list, so the walk survives the moments without the mutex.
bool Arena::reclaim(std::unique_lock<std::mutex>& lock, const SlabStock& stock) noexcept {
  for (Heap& heap : heaps_) {
    for (bool has_more = true; has_more;) {
      lock.unlock();
      has_more = heap.trim_some();
      lock.lock();
      if (stock.spare() >= stock.least_growth()) return true;
    }
  }
  return false;
}

void Arena::put_back(SlabList slabs) noexcept {
  while (Slab::Map* const map = slabs.newest()) {
    slabs.remove(*map);
    Slab& slab = Slab::of(map);
    const std::lock_guard lock{mutex_};
    stock_for(slab.size_class).put_back(slab);
  }
}

void Arena::end_period() noexcept {
  const std::lock_guard lock{mutex_};
  for (SlabStock& stock : stocks_) stock.end_period();
}

bool Arena::trim_some() noexcept {
  const std::lock_guard lock{mutex_};
  for (SlabStock& stock : stocks_) {
    if (const Region* const region = stock.take_surplus()) {
      const Region surplus = *region;  // it lies in its own memory
      // What becomes of another resource's pages is for that resource to say.
      if (upstream_ == std::pmr::new_delete_resource())
        os::discard_pages({surplus.memory, surplus.size});
      give_back(surplus);
      return true;
    }
  }
  return false;
}

std::byte* Arena::allocate_unpooled(std::size_t size, std::size_t alignment) {
  const std::lock_guard lock{mutex_};
  const std::size_t offset = round_up(Slab::header_bytes, alignment);
  const Slab& slab = obtain(offset + size, std::max(alignment, Slab::bytes));
  blocks_in_use_.fetch_add(1, relaxed);  // the arena is open, so this decides nothing
  return slab.region->memory + offset;
}

void Arena::free_unpooled(Slab& slab) noexcept {
  {
    const std::lock_guard lock{mutex_};
    give_back(*slab.region);
  }
  forget_block();
}

// Allocates a region. Its first header is at its start, unless the region is aligned to more than a
// slab: the block then begins at `alignment`, and `Slab::of` looks for the header one slab below.
Slab& Arena::obtain(std::size_t size, std::size_t alignment) {
  auto* const memory = static_cast<std::byte*>(upstream_->allocate(size, alignment));
  std::byte* const header = memory + alignment - Slab::bytes;
  auto* const region = ::new (header + sizeof(Slab)) Region{{}, memory, size, alignment};
  return *::new (header) Slab{.source = this, .region = region};
}

void Arena::give_back(const Region& region) noexcept {
  unpoison(region.memory, region.size);
  upstream_->deallocate(region.memory, region.size, region.alignment);
}

void* Arena::do_allocate(std::size_t size, std::size_t alignment) {
  const std::lock_guard lock{mutex_};
  return upstream_->allocate(size, alignment);
}

void Arena::do_deallocate(void* block, std::size_t size, std::size_t alignment) {
  const std::lock_guard lock{mutex_};
  upstream_->deallocate(block, size, alignment);
}

void Arena::close() noexcept {
  for (Heap& heap : heaps_) heap.rest();
  std::size_t in_use = 0;
  for (Heap& heap : heaps_) in_use += heap.close();
  count_blocks(static_cast<std::int64_t>(in_use) - while_open);
}

void Arena::count_blocks(std::int64_t change) noexcept {
  // Pairs with itself: the last to count has seen every other thread's use of the arena.
  if (blocks_in_use_.fetch_add(change, acq_rel) + change == 0) delete this;
}

}  // namespace takt::detail
