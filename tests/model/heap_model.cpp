#include "memory/heap.hpp"

#include <array>
#include <memory_resource>
#include <span>

#include "memory/arena.hpp"
#include "model.hpp"

namespace takt::model::heap {
namespace {

using detail::Arena;
using detail::Heap;

// A slab has only seven of these, so a heap soon needs those that were returned.
constexpr std::size_t usual_size = detail::SizeClass::largest_shared;

// Writes to the block, which races with its last user unless the heap has ordered the two.
std::byte* allocate_and_use(Heap& heap, std::size_t size = usual_size) {
  std::byte* const block = heap.allocate(size, alignof(int));
  ::new (block + detail::SizeClass::smallest - sizeof(int)) int{1};
  return block;
}

void use_and_free(Heap* heap, std::byte* block) {
  expect(detail::stored<int>(block + detail::SizeClass::smallest - sizeof(int))-- == 1);
  Heap::free(heap, block);
}

MODEL(heap, a_block_freed_elsewhere_is_reused_only_afterwards, 2'500) {
  const Arena::Owner arena = Arena::make(nullptr, *std::pmr::new_delete_resource());
  Heap& owner = arena->make_heap();
  const std::array blocks{allocate_and_use(owner), allocate_and_use(owner),
                          allocate_and_use(owner)};
  const std::array others{allocate_and_use(owner), allocate_and_use(owner), allocate_and_use(owner),
                          allocate_and_use(owner)};
  const Thread with_heap{[&] {
    Heap& own = arena->make_heap();
    use_and_free(&own, blocks[0]);
    use_and_free(&own, blocks[1]);
    if (maybe()) own.flush();
  }};
  const Thread without{[&] { use_and_free(nullptr, blocks[2]); }};
  dawdle();
  for (std::byte* block :
       {allocate_and_use(owner), allocate_and_use(owner), allocate_and_use(owner)}) {
    use_and_free(&owner, block);
  }
  for (std::byte* block : others) use_and_free(&owner, block);
}

MODEL(heap, a_slab_is_trimmed_only_once_nobody_uses_it, 2'500) {
  const Arena::Owner arena = Arena::make(nullptr, *std::pmr::new_delete_resource());
  Heap& owner = arena->make_heap();
  // With a slab to itself, a block of the largest size is soon more than is worth keeping.
  const std::size_t size = maybe() ? usual_size : detail::SizeClass::largest;
  std::array<std::byte*, 8> blocks{};
  for (std::byte*& block : blocks) block = allocate_and_use(owner, size);
  for (std::byte* block : std::span{blocks}.subspan(2)) use_and_free(&owner, block);
  if (maybe()) owner.rest();
  const Thread freer{[&] { use_and_free(nullptr, blocks[0]); }};
  const Thread trimmer{[&] {
    for (int period = 0; period < 3; ++period) {
      while (owner.trim_some()) {
      }
      arena->end_period();
      while (arena->trim_some()) {
      }
    }
    Heap& own = arena->make_heap();
    use_and_free(&own, allocate_and_use(own, size));
  }};
  dawdle();
  use_and_free(&owner, blocks[1]);
  for (int round = 0; round < 2; ++round) {
    dawdle();
    use_and_free(&owner, allocate_and_use(owner, size));
    if (maybe()) owner.rest();
  }
}

MODEL(heap, an_arena_ends_with_its_last_block, 2'500) {
  Arena::Owner arena = Arena::make(nullptr, *std::pmr::new_delete_resource());
  Heap& owner = arena->make_heap();
  std::byte* const pooled = allocate_and_use(owner);
  std::byte* const other = allocate_and_use(
      owner, maybe() ? detail::SizeClass::smallest : detail::SizeClass::largest + 1);
  const Thread first{[&] { use_and_free(nullptr, pooled); }};
  const Thread second{[&] { use_and_free(nullptr, other); }};
  arena = nullptr;
}

}  // namespace
}  // namespace takt::model::heap
