#pragma once

#include "exec/managed_thread.hpp"
#include "pool/steal_backoff.hpp"
#include "thread/context.hpp"

namespace takt::detail {

class WorkerPool;

/// One thread of the pool, and its loop: find a job, run it, and sleep when there is none.
class Worker {
 public:
  Worker(Runtime& runtime, int index);

  /// @throws Error if the OS refuses; it can then be tried again.
  void start(ThreadRole role);
  void unpark() noexcept { context_->parker.unpark(); }
  void join() noexcept { thread_.join(); }

 private:
  void work() noexcept;
  Job* find() noexcept;
  Job* make_way() noexcept;
  Job* steal() noexcept;
  Job* find_background() noexcept;
  Job* search() noexcept;
  Job* search_for_a_while() noexcept;
  [[nodiscard]] bool sleep(bool searching) noexcept;

  Runtime* runtime_;
  WorkerPool* workers_;
  ManagedThread thread_;
  Context* context_;
  alignas(cache_line) StealBackoff pacer_;
};

}  // namespace takt::detail
