#pragma once

#include <mutex>
#include <unordered_map>
#include <utility>

#include "task/node.hpp"

namespace takt::detail {

/// Lets a node follow a task to which nobody has a handle. Such a task accepts no more successors,
/// so the node's edge is kept here, and is signalled along with an edge that the task already has.
///
/// Only the edges of a node that `is_asked_to_stop` are looked up, so no other edge pays for this.
class EdgeObservers {
 public:
  /// The caller holds the lock of the successor of `observed`, whose prerequisite is pending.
  /// Throws `std::bad_alloc`.
  void add(const Edge& observed, Edge& observer) {
    const std::lock_guard lock{mutex_};
    Edge*& first = observers_[&observed];
    observer.next = std::exchange(first, &observer);
  }

  /// The chain of edges that observe `signalled`, which may have been freed by now.
  [[nodiscard]] Edge* take(const Edge* signalled) noexcept {
    const std::lock_guard lock{mutex_};
    const auto found = observers_.extract(signalled);
    return found ? found.mapped() : nullptr;
  }

 private:
  std::mutex mutex_;
  std::unordered_map<const Edge*, Edge*> observers_;
};

}  // namespace takt::detail
