#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "base/atomic.hpp"
#include "sync/spin_lock.hpp"
#include "takt/detail/function_ref.hpp"
#include "thread/context.hpp"

namespace takt::detail {

/// Where a group's queued jobs lie, so that a waiter finds them without a search of the deques.
///
/// The index lists *blocks* of a deque's positions. A listed block may no longer hold any of the
/// jobs, as whoever pops or steals one does not come here. See src/wait/README.md.
class JobIndex {
 public:
  struct Block {
    /// Larger blocks cost a stream of posts fewer locks, and a waiter more looks at other jobs.
    static constexpr JobDeque::Index size = 32;

    JobDeque* deque;
    JobDeque::Index first;
    std::uint32_t rank = 0;  // its place in the list, while repeats are being dropped
  };

  /// After a job has been pushed at `position`, and a fence.
  TAKT_FAST_PATH void note(Context& context, JobDeque& deque, JobDeque::Index position) noexcept {
    const Block block{&deque, position / Block::size * Block::size};
    const SchedulingState::IndexedBlock& last = context.scheduling.last_indexed;
    // Relaxed: the caller's fence pairs with the one in `forget_stamp`.
    if (last.stamp != stamp_.load(relaxed) || last.first != block.first || last.deque != &deque)
      add(context, block);
  }

  void add(Context& context, Block block) noexcept;
  /// Removes the oldest block. The caller takes all the group's jobs out of it, or adds it again.
  [[nodiscard]] std::optional<Block> take() noexcept;

  /// Whether a block was left out for want of memory, since the group was last idle.
  [[nodiscard]] bool is_incomplete() const noexcept { return incomplete_.load(seq_cst); }

  /// Gives back its memory, if the group is still idle. An idle group needs no destructor.
  void clear_if(Context& context, FunctionRef<bool()> is_idle) noexcept;

 private:
  static constexpr std::uint64_t no_stamp = 0;

  // These need the lock.
  void forget_stamp() noexcept;
  [[nodiscard]] bool make_room(Context& context) noexcept;
  void move_to(Context& context, std::span<Block> storage) noexcept;

  // While this stays the same, no block has left the index.
  Atomic<std::uint64_t> stamp_{no_stamp};
  Atomic<bool> incomplete_{false};
  Atomic<bool> has_grown_{false};

  // The lock guards these. A contended index has outgrown its own storage, which then keeps the
  // lock off the cache line that every push reads.
  std::array<Block, 4> own_storage_{};
  SpinLock lock_;
  std::span<Block> storage_{own_storage_};
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
};

}  // namespace takt::detail
