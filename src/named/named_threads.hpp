#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "base/atomic.hpp"
#include "named/chunk_reserve.hpp"
#include "named/named_state.hpp"
#include "takt/detail/function_ref.hpp"
#include "thread/context.hpp"

namespace takt::detail {

/// A scheduler's named threads. The state and the index of one that has been destroyed go to a
/// later one, so both grow only with how many exist at the same time.
class NamedThreads {
 public:
  explicit NamedThreads(int first_index) noexcept
      : first_index_(first_index), index_limit_(first_index) {}
  ~NamedThreads();
  NamedThreads(const NamedThreads&) = delete;
  NamedThreads& operator=(const NamedThreads&) = delete;

  /// A retired state with this fallback that nothing uses any more, or null.
  [[nodiscard]] NamedState* take_spare(NamedState* fallback) noexcept;
  /// Takes ownership of a new state.
  NamedState& adopt(std::unique_ptr<NamedState> owned) noexcept;
  /// Gives a spare or a new state an index, makes it known to its fallback, and opens it. If
  /// this throws, the state is a spare again.
  void add(Context& context, NamedState& named, std::string name, NamedThreadOptions options);
  /// For the end of its `NamedThread`: closes the state, frees its hooks, its index and its queues'
  /// memory, and makes it a spare.
  void retire(Context& context, NamedState& named) noexcept;

  [[nodiscard]] int index_limit() const noexcept { return index_limit_.load(seq_cst); }

  void for_each(FunctionRef<void(NamedState&)> visit) const;

  /// Holds a lock meanwhile, so that no name changes.
  void for_each_open(FunctionRef<void(NamedState&)> visit);

  /// Closes the open ones that `which` picks. False if there were none.
  bool close(Context& context, FunctionRef<bool(const NamedState&)> which) const noexcept;

  [[nodiscard]] ChunkReserve& chunk_reserve() noexcept { return chunk_reserve_; }

 private:
  // These need the mutex.
  void add_spare(NamedState& named) noexcept;
  [[nodiscard]] NamedState::Spares& spares_of(NamedState* fallback) noexcept;
  [[nodiscard]] int take_index(NamedState& named);
  static void unlink(NamedState& named) noexcept;

  ChunkReserve chunk_reserve_;

  std::mutex mutex_;                      // held to change any of these, or any family
  NamedState::Spares spares_;             // those without a fallback
  std::vector<NamedState*> last_owners_;  // of each index from the first
  std::vector<int> free_indices_;         // a heap, lowest first, with room for all
  int first_index_;
  Atomic<int> index_limit_;
  Atomic<NamedState*> newest_{nullptr};
};

}  // namespace takt::detail
