#pragma once

#include <cstdint>
#include <mutex>
#include <unordered_map>

#include "task/node.hpp"

namespace takt::detail {

/// Counts the handles to each task that lie in the frames of cancelled coroutines. Such a frame
/// lasts until the task has ended, but its handles are no reason to run the task.
class UnwantedHandles {
 public:
  /// Throws `std::bad_alloc`.
  void add(const Node& task, std::uint32_t handles) {
    const std::lock_guard lock{mutex_};
    counts_[&task] += handles;
  }

  /// Before the handles are dropped.
  void remove(const Node& task, std::uint32_t handles) noexcept {
    const std::lock_guard lock{mutex_};
    const auto found = counts_.find(&task);
    found->second -= handles;
    if (found->second == 0) counts_.erase(found);
  }

  [[nodiscard]] std::uint32_t count(const Node& task) noexcept {
    const std::lock_guard lock{mutex_};
    const auto found = counts_.find(&task);
    return found != counts_.end() ? found->second : 0;
  }

 private:
  std::mutex mutex_;
  std::unordered_map<const Node*, std::uint32_t> counts_;
};

}  // namespace takt::detail
