#pragma once

#include <condition_variable>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "base/linked_list.hpp"
#include "takt/detail/thread_control.hpp"
#include "takt/thread_info.hpp"
#include "thread/context_table.hpp"

namespace takt::detail {

/// The list of a scheduler's threads. It tells the observer and the listeners of each change.
class ThreadRegistry {
 public:
  struct Entry : LinkedList<Entry>::Link {
    ThreadInfo info;
    Entry* joined_before = nullptr;
    bool has_joined = false;  // ever
    // While it is among the arrivals.
    Entry* arrived_before = nullptr;
    std::uint64_t arriving_os_id = 0;
  };

  ThreadRegistry(ContextTable& contexts, Observer* observer) noexcept
      : contexts_(&contexts), observer_(observer) {}

  /// Counts a thread that is about to start, so that `threads` can wait for it to join.
  void expect() noexcept;
  /// Undoes `expect`, because that thread has joined or will not start.
  void stop_expecting() noexcept;
  void await_expected();
  [[nodiscard]] bool expects_any();

  /// On the thread itself.
  void join(Entry& entry, Context& context) noexcept;
  /// The same, but it takes no lock unless a listener or an observer must hear of the thread. The
  /// next thread to take the lock does the rest.
  void join_without_waiting(Entry& entry, Context& context) noexcept;
  void leave(Entry& entry) noexcept;

  // For an entry that has left, and whose named thread has been destroyed.

  /// Gives the entry to another named thread.
  void reassign(Entry& entry, std::string name, int index) noexcept;
  /// Another entry has taken over the index.
  void withdraw_index(Entry& entry) noexcept;

  /// The last role of the thread that has or had `context`.
  [[nodiscard]] std::optional<ThreadInfo> info_of(const Context& context);

  [[nodiscard]] std::vector<ThreadInfo> threads();
  /// Also those that have left, in no order. It waits for no thread.
  [[nodiscard]] std::vector<ThreadInfo> everyone();
  void add(ThreadListener& listener);
  void remove(ThreadListener& listener) noexcept;

 private:
  void arrive(Entry& entry, Context& context) noexcept;
  void finish_joining(Entry& entry) noexcept;
  /// Takes the mutex, and moves the arrivals to the list.
  std::unique_lock<std::mutex> lock_list() noexcept;
  void admit_arrivals() noexcept;
  std::unique_lock<std::mutex> lock_when_complete();

  ContextTable* contexts_;
  Observer* observer_;
  // A thread adds to the first and reads the second. `add` does the reverse.
  Atomic<Entry*> arrivals_{nullptr};
  Atomic<bool> has_listeners_{false};
  std::mutex mutex_;  // guards the rest
  std::condition_variable complete_;
  int expected_ = 0;
  LinkedList<Entry> entries_;
  Entry* last_to_join_ = nullptr;  // entries last as long as the scheduler
  std::vector<ThreadListener*> listeners_;
};

}  // namespace takt::detail
