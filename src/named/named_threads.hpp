#pragma once

#include <mutex>
#include <string_view>

#include "base/atomic.hpp"
#include "takt/detail/function_ref.hpp"
#include "takt/named_thread.hpp"
#include "thread/context.hpp"

namespace takt::detail {

/// A scheduler's named threads. Each stays until the scheduler ends, even after its `NamedThread`,
/// because tasks that are still behind their prerequisites point at it.
class NamedThreads {
 public:
  NamedThreads(Runtime& runtime, int first_index) noexcept
      : runtime_(&runtime), index_limit_(first_index) {}
  ~NamedThreads();
  NamedThreads(const NamedThreads&) = delete;
  NamedThreads& operator=(const NamedThreads&) = delete;

  NamedState& add(std::string_view name, NamedThreadOptions options);
  /// Takes a closed host out of its fallback's view, so that pumps do not slow down over time.
  void unlink(NamedState& named) noexcept;

  [[nodiscard]] int index_limit() const noexcept { return index_limit_.load(seq_cst); }

  void for_each(FunctionRef<void(NamedState&)> visit) const;

  /// Closes the open hosts that `which` picks. False if there were none.
  bool close(Context& context, FunctionRef<bool(const NamedState&)> which) const noexcept;
  void call_wake_hooks() const noexcept;
  /// Joins the started threads, which have been told to end.
  void join() const noexcept;
  /// Frees the queues' memory, as the scheduler ends.
  void shrink(Context& context) const noexcept;

 private:
  Runtime* runtime_;
  std::mutex mutex_;  // held to change this list, or any host's list of dependants
  Atomic<int> index_limit_;
  Atomic<NamedState*> newest_{nullptr};
};

}  // namespace takt::detail
