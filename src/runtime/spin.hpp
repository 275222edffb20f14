#pragma once

#include "os/os.hpp"

namespace takt::detail {

class Runtime;

/// Measures how long a thread has been looking for work, and says when to sleep.
class Spin {
 public:
  explicit Spin(Runtime& runtime) noexcept : runtime_(&runtime) {}

  /// Waits a moment before the next look. False when it is time to sleep.
  [[nodiscard]] bool pause() noexcept;

  /// The thread found work, or has slept.
  void reset() noexcept { turns_ = 0; }

 private:
  Runtime* runtime_;
  unsigned turns_ = 0;
  os::Deadline began_;
  os::Deadline yielded_;
};

}  // namespace takt::detail
