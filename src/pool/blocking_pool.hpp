#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "core/runtime.hpp"
#include "task/node.hpp"

namespace takt::detail {

/// The threads of `launch_blocking`. Each is handed one task at a time, and takes no other work.
class BlockingPool {
 public:
  /// Its threads have the `Config::max_blocking` indices from `first_index` on.
  BlockingPool(Runtime& runtime, int first_index);
  ~BlockingPool();
  BlockingPool(const BlockingPool&) = delete;
  BlockingPool& operator=(const BlockingPool&) = delete;

  /// Hands a claimed task, and the reference that starts it, to a thread. False if the scheduler
  /// has closed.
  /// @throws Error if no thread can be had.
  [[nodiscard]] bool start(Node& task);

  /// Needs the scheduler to be closed.
  void join() noexcept;

 private:
  class Slot;

  /// Sleeps until the slot has a task. Null if its thread is to end.
  [[nodiscard]] Node* await_task(Slot& slot) noexcept;
  void note_idle(Slot& slot) noexcept;
  void note_ended(Slot& slot) noexcept;

  // These need the mutex.
  void await_thread_that_is_nearly_free(std::unique_lock<std::mutex>& lock);
  [[nodiscard]] bool is_full() const noexcept;
  void start_thread(Node& task);

  Runtime* runtime_;
  int first_index_;

  std::mutex mutex_;                          // guards the rest
  std::vector<std::unique_ptr<Slot>> slots_;  // by index, as far as any has been used
  std::vector<Slot*> idle_;                   // the last has been idle for the shortest time
  std::vector<Slot*> vacant_;                 // their threads have ended
  Slot* unjoined_ = nullptr;                  // the last of those
};

}  // namespace takt::detail
