#include "dependency/job_index.hpp"

#include <algorithm>
#include <bit>
#include <memory>
#include <mutex>
#include <utility>

#include "base/errors.hpp"
#include "base/tuning.hpp"
#include "core/runtime.hpp"
#include "memory/heap_allocator.hpp"

namespace takt::detail {
namespace {

// Returns how many blocks are left. They keep their order, as a seeded schedule must not depend on
// the addresses of the deques.
std::size_t drop_repeats(std::span<JobIndex::Block> blocks) noexcept {
  using Block = JobIndex::Block;
  const auto place = [](const Block& block) {
    return std::pair{reinterpret_cast<std::uintptr_t>(block.deque), block.first};
  };
  for (std::uint32_t rank = 0; Block & block : blocks) block.rank = rank++;
  std::ranges::sort(blocks, {},
                    [&](const Block& block) { return std::pair{place(block), block.rank}; });
  const auto last = std::ranges::unique(blocks, {}, place).begin();
  std::ranges::sort(blocks.begin(), last, {}, &Block::rank);
  return static_cast<std::size_t>(last - blocks.begin());
}

}  // namespace

TAKT_SLOW_PATH void JobIndex::add(Context& context, Block block) noexcept {
  const std::lock_guard lock{lock_};
  if (end_ == storage_.size() && !make_room(context)) return incomplete_.store(true, seq_cst);
  storage_[end_++] = block;
  std::uint64_t stamp = stamp_.load(relaxed);  // only written under the lock
  if (stamp == no_stamp) stamp_.store(stamp = ++context.scheduling.last_stamp, relaxed);
  context.scheduling.last_indexed = {stamp, block.deque, block.first};
}

std::optional<JobIndex::Block> JobIndex::take() noexcept {
  const std::lock_guard lock{lock_};
  if (begin_ == end_) return std::nullopt;
  const Block block = storage_[begin_++];
  if (begin_ == end_) begin_ = end_ = 0;
  forget_stamp();
  return block;
}

// A thread that pushes and then reads the stamp either sees this, and adds its block again, or has
// its job seen by the caller.
void JobIndex::forget_stamp() noexcept {
  stamp_.store(no_stamp, relaxed);
  full_fence();
}

// Drops the repeated blocks and those that are no longer in their deques, and grows only if that
// leaves the storage more than half full. So a group that nobody waits for stays small. Every
// thread adds its block again after this, so there must also be room for a few from each.
bool JobIndex::make_room(Context& context) noexcept {
  forget_stamp();
  const std::span<Block> listed = storage_.subspan(begin_);
  const auto is_gone = [](Block block) { return !block.deque->may_hold(block.first, Block::size); };
  end_ = begin_ + drop_repeats({listed.begin(), std::ranges::remove_if(listed, is_gone).begin()});

  std::span<Block> storage = storage_;
  const std::size_t least = tuning::index_blocks_per_worker *
                            static_cast<std::size_t>(context.runtime.workers().places());
  if (std::max(2 * (end_ - begin_), least) > storage.size()) {
    static_cast<void>(guarded([&] {
      const std::size_t size = std::max(2 * storage.size(), std::bit_ceil(least));
      storage = {HeapAllocator<Block>{context.heap}.allocate(size), size};
      has_grown_.store(true, seq_cst);
    }));
  }
  move_to(context, storage);
  return end_ != storage_.size();
}

void JobIndex::move_to(Context& context, std::span<Block> storage) noexcept {
  for (std::size_t at = begin_; at != end_; ++at) storage[at - begin_] = storage_[at];
  end_ -= std::exchange(begin_, 0);
  const std::span<Block> old = std::exchange(storage_, storage);
  if (old.data() != storage.data() && old.data() != own_storage_.data())
    HeapAllocator<Block>{context.heap}.deallocate(old.data(), old.size());
}

void JobIndex::clear_if(Context& context, FunctionRef<bool()> is_idle) noexcept {
  if (!has_grown_.load(seq_cst) && !is_incomplete()) return;
  const std::lock_guard lock{lock_};
  forget_stamp();
  if (!is_idle()) return;
  begin_ = end_ = 0;
  move_to(context, own_storage_);
  has_grown_.store(false, seq_cst);
  incomplete_.store(false, seq_cst);
}

}  // namespace takt::detail
