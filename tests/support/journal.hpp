#pragma once

#include <cstddef>
#include <mutex>
#include <numeric>
#include <vector>

namespace takt::test {

using Steps = std::vector<int>;

/// Records the order in which threads reach numbered steps.
class Journal {
 public:
  void add(int step) {
    const std::scoped_lock lock{mutex_};
    steps_.push_back(step);
  }
  /// A task body that adds `step`.
  [[nodiscard]] auto step(int step) {
    return [this, step] { add(step); };
  }
  [[nodiscard]] Steps steps() const {
    const std::scoped_lock lock{mutex_};
    return steps_;
  }

 private:
  mutable std::mutex mutex_;
  Steps steps_;
};

/// The steps from 0 up to `count`.
inline Steps in_order(int count) {
  Steps steps(static_cast<std::size_t>(count));
  std::iota(steps.begin(), steps.end(), 0);
  return steps;
}

}  // namespace takt::test
