#pragma once

#include <cstdint>

#include "base/atomic.hpp"

namespace takt::detail {

/// A lock-free list that any thread adds to, and one *consumer* empties or closes for good. Each
/// item is either refused, or handed to the consumer. Items link through `T::next`, newest first.
template <class T>
class ClosableList {
 public:
  /// Adds a chain of items. False if the list is closed; what its closer wrote is then visible.
  [[nodiscard]] bool push(T* first, T* last) noexcept {
    T* head = head_.load(acquire);  // pairs with `close`
    do {
      if (head == closed()) return false;
      last->next = head;
    } while (!head_.compare_exchange_weak(head, first, acq_rel, acquire));  // pairs with `take`
    return true;
  }

  [[nodiscard]] bool push(T* item) noexcept { return push(item, item); }

  /// The newest item, or null if the list is empty or closed. The caller must keep the consumer
  /// from using the items meanwhile, and may then unlink any item but this one.
  [[nodiscard]] T* newest() const noexcept {
    T* const head = head_.load(acquire);  // pairs with `push`
    return head != closed() ? head : nullptr;
  }

  /// Where the newest item probably is, as an address to prefetch.
  [[nodiscard]] const void* peek() const noexcept { return head_.load(relaxed); }

  // The rest is for the consumer, and only while the list is open.

  [[nodiscard]] bool empty() const noexcept { return head_.load(relaxed) == nullptr; }

  /// The items, for a caller that knows that nobody can add any more.
  [[nodiscard]] T* settled() const noexcept { return head_.load(relaxed); }

  T* take() noexcept { return head_.exchange(nullptr, acquire); }  // pairs with `push`

  T* close() noexcept { return head_.exchange(closed(), acq_rel); }  // both pair with `push`

  [[nodiscard]] bool close_if_empty() noexcept {
    T* none = nullptr;
    // Pairs with `push`.
    return empty() && head_.compare_exchange_strong(none, closed(), release, relaxed);
  }

 private:
  // NOLINTNEXTLINE(performance-no-int-to-ptr): compared, never followed
  static T* closed() noexcept { return reinterpret_cast<T*>(std::uintptr_t{alignof(T)}); }

  Atomic<T*> head_{nullptr};
};

/// Reverses a chain of items, so that the oldest comes first.
template <class T>
T* reversed(T* chain) noexcept {
  T* result = nullptr;
  while (chain != nullptr) {
    T* const rest = chain->next;
    chain->next = result;
    result = chain;
    chain = rest;
  }
  return result;
}

}  // namespace takt::detail
