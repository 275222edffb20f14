#pragma once

#include <condition_variable>
#include <mutex>
#include <vector>

#include "sync/linked_list.hpp"
#include "takt/detail/thread_control.hpp"
#include "takt/thread_info.hpp"

namespace takt::detail {

/// The list of a scheduler's threads, and those who follow it.
class Roster {
 public:
  struct Entry : LinkedList<Entry>::Link {
    ThreadInfo info;
  };

  /// Counts a thread that is about to start, so that `threads` can wait for it to join.
  void expect() noexcept;
  /// Undoes `expect`, because that thread has joined or will not start.
  void stop_expecting() noexcept;
  void await_expected();
  [[nodiscard]] bool expects_any();

  /// On the thread itself.
  void join(Entry& entry) noexcept;
  void leave(Entry& entry) noexcept;

  [[nodiscard]] std::vector<ThreadInfo> threads();
  void add(ThreadListener& listener);
  void remove(ThreadListener& listener) noexcept;

 private:
  std::unique_lock<std::mutex> lock_when_complete();

  std::mutex mutex_;
  std::condition_variable complete_;
  int expected_ = 0;
  LinkedList<Entry> entries_;
  std::vector<ThreadListener*> listeners_;
};

}  // namespace takt::detail
