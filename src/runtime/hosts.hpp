#pragma once

#include <mutex>
#include <string_view>

#include "runtime/context.hpp"
#include "sync/atomic.hpp"
#include "takt/detail/function_ref.hpp"
#include "takt/named_thread.hpp"

namespace takt::detail {

/// A scheduler's named threads. Each stays until the scheduler ends, even after its `NamedThread`,
/// because tasks that are still behind their prerequisites point at it.
class Hosts {
 public:
  Hosts(Runtime& runtime, int first_index) noexcept
      : runtime_(&runtime), index_limit_(first_index) {}
  ~Hosts();
  Hosts(const Hosts&) = delete;
  Hosts& operator=(const Hosts&) = delete;

  Host& add(std::string_view name, NamedThreadOptions options);
  /// Takes a closed host out of its fallback's view, so that pumps do not slow down over time.
  void unlink(Host& host) noexcept;

  [[nodiscard]] int index_limit() const noexcept { return index_limit_.load(seq_cst); }

  void for_each(FunctionRef<void(Host&)> visit) const;

  /// Closes the open hosts that `which` picks. False if there were none.
  bool close(Context& context, FunctionRef<bool(const Host&)> which) const noexcept;
  void call_wake_hooks() const noexcept;
  /// Joins the started threads, which have been told to end.
  void join() const noexcept;
  /// Frees the queues' memory, as the scheduler ends.
  void shrink(Context& context) const noexcept;

 private:
  Runtime* runtime_;
  std::mutex mutex_;  // held to change this list, or any host's list of dependants
  Atomic<int> index_limit_;
  Atomic<Host*> newest_{nullptr};
};

}  // namespace takt::detail
