#pragma once

#include <memory>
#include <mutex>

#include "base/atomic.hpp"
#include "named/named_state.hpp"
#include "takt/detail/function_ref.hpp"
#include "thread/context.hpp"

namespace takt::detail {

/// A scheduler's named threads. Each stays until the scheduler ends, even after its `NamedThread`,
/// because tasks that are still behind their prerequisites point at it.
class NamedThreads {
 public:
  explicit NamedThreads(int first_index) noexcept : index_limit_(first_index) {}
  ~NamedThreads();
  NamedThreads(const NamedThreads&) = delete;
  NamedThreads& operator=(const NamedThreads&) = delete;

  /// Gives it an index, and makes it known to its fallback.
  void add(Context& context, std::unique_ptr<NamedState> named) noexcept;
  /// For the end of its `NamedThread`.
  void retire(Context& context, NamedState& named) noexcept;

  [[nodiscard]] int index_limit() const noexcept { return index_limit_.load(seq_cst); }

  void for_each(FunctionRef<void(NamedState&)> visit) const;

  /// Closes the open ones that `which` picks. False if there were none.
  bool close(Context& context, FunctionRef<bool(const NamedState&)> which) const noexcept;

 private:
  void unlink(NamedState& named) noexcept;

  std::mutex mutex_;  // held to change this list, or any family's
  Atomic<int> index_limit_;
  Atomic<NamedState*> newest_{nullptr};
};

}  // namespace takt::detail
