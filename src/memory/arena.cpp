#include "memory/arena.hpp"

#include <algorithm>
#include <new>

#include "memory/poison.hpp"

namespace takt::detail {
namespace {

// Slabs are obtained ahead of need, so that a thread which first meets some size of task late in a
// run does not allocate then. More spare slabs cost address space, but no memory until used.
constexpr std::size_t least_slabs_at_once = 16;
constexpr std::size_t growth_divisor = 32;

}  // namespace

Arena::Owner Arena::make(Runtime* runtime, std::pmr::memory_resource& upstream) {
  return Owner{new Arena(runtime, upstream)};
}

Arena::~Arena() {
  for (const Slab* slab = newest_allocation_; slab != nullptr;) {
    give_back(*std::exchange(slab, slab->older_allocation));
  }
}

Heap& Arena::make_heap() {
  const std::lock_guard lock{mutex_};
  return heaps_.emplace_front(*this);
}

Slab& Arena::make_slab(Heap& owner, std::size_t size_class) {
  const std::lock_guard lock{mutex_};
  const std::size_t size = SizeClass::size(size_class);
  const bool shared = size <= SizeClass::largest_shared;
  const std::size_t end = shared ? Slab::bytes : SizeClass::largest_shared + size;
  Slab& slab = shared ? next_shared_slab() : obtain_and_keep(end);
  slab.arena = this;
  slab.owner = &owner;
  const std::size_t count = slab.cut(size_class, end);
  poison(slab.block(0), count * size);
  blocks_made_ += count;
  return slab;
}

Slab& Arena::next_shared_slab() {
  if (spare_slabs_.empty()) {
    const std::size_t count = std::max(least_slabs_at_once, slabs_obtained_ / growth_divisor);
    Slab& first = obtain_and_keep(count * Slab::bytes);
    slabs_obtained_ += count;
    spare_slabs_ = {first.begin() + Slab::bytes, (count - 1) * Slab::bytes};
    return first;
  }
  Slab& slab = *::new (spare_slabs_.data()) Slab;
  spare_slabs_ = spare_slabs_.subspan(Slab::bytes);
  return slab;
}

std::byte* Arena::allocate_unpooled(std::size_t size, std::size_t alignment) {
  const std::lock_guard lock{mutex_};
  const std::size_t offset = round_up(sizeof(Slab), alignment);
  const Slab& slab = obtain(offset + size, std::max(alignment, Slab::bytes));
  blocks_in_use_.fetch_add(1, relaxed);  // the arena is open, so this decides nothing
  return slab.allocation + offset;
}

void Arena::free_unpooled(Slab& slab) noexcept {
  {
    const std::lock_guard lock{mutex_};
    give_back(slab);
  }
  forget_block();
}

// The header lies one slab below the first aligned address, which is where `Slab::of` looks.
Slab& Arena::obtain(std::size_t size, std::size_t alignment) {
  auto* const memory = static_cast<std::byte*>(upstream_->allocate(size, alignment));
  return *::new (memory + alignment - Slab::bytes) Slab{.arena = this,
                                                        .allocation = memory,
                                                        .allocation_size = size,
                                                        .allocation_alignment = alignment};
}

Slab& Arena::obtain_and_keep(std::size_t size) {
  Slab& slab = obtain(size, Slab::bytes);
  slab.older_allocation = std::exchange(newest_allocation_, &slab);
  return slab;
}

void Arena::give_back(const Slab& slab) noexcept {
  unpoison(slab.allocation, slab.allocation_size);
  upstream_->deallocate(slab.allocation, slab.allocation_size, slab.allocation_alignment);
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
  for (Heap& heap : heaps_) heap.flush();
  std::size_t in_use = blocks_made_;
  for (Heap& heap : heaps_) in_use -= heap.close();
  count_blocks(static_cast<std::int64_t>(in_use) - while_open);
}

void Arena::count_blocks(std::int64_t change) noexcept {
  // Pairs with itself: the last to count has seen every other thread's use of the arena.
  if (blocks_in_use_.fetch_add(change, acq_rel) + change == 0) delete this;
}

}  // namespace takt::detail
