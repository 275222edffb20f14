#pragma once

#include <cstdint>

#include "os/os.hpp"

namespace takt::detail {

class Runtime;

/// Measures how long a thread has been looking for work, and says when to sleep.
class Spin {
 public:
  /// Whether it goes on for as long as a frame is open.
  enum class Through : std::uint8_t { spin_time, frames };

  explicit Spin(Runtime& runtime, Through through = Through::spin_time) noexcept
      : runtime_(&runtime), through_(through) {}

  /// Waits a moment before the next look. False when it is time to sleep.
  [[nodiscard]] bool pause() noexcept;

  /// The thread found work, or has slept.
  void reset() noexcept { turns_ = 0; }

 private:
  [[nodiscard]] bool has_cpu_to_itself() const noexcept;
  [[nodiscard]] bool goes_on(os::Deadline now) noexcept;

  Runtime* runtime_;
  Through through_;
  bool is_in_frame_ = false;
  bool shares_cpu_ = false;
  unsigned turns_ = 0;
  os::Deadline began_;
  os::Deadline yielded_;
};

}  // namespace takt::detail
