#pragma once

#include <cstdint>

#include "os/os.hpp"

namespace takt::detail {

class Runtime;

/// Measures how long a thread has been looking for work, and says when to sleep.
class Spin {
 public:
  enum class For : std::uint8_t {
    any_thread,  ///< What it waits for may come from a named thread.
    helpers,     ///< It comes from the threads that help with its loop or join.
    pool_work,   ///< An idle worker, which goes on for as long as a frame is open.
  };

  Spin(Runtime& runtime, For awaited) noexcept : runtime_(&runtime), awaited_(awaited) {}

  /// Waits a moment before the next look. False when it is time to sleep.
  [[nodiscard]] bool pause() noexcept;

  /// How often it has paused since `reset`.
  [[nodiscard]] unsigned spins() const noexcept { return spins_; }

  /// The thread found work, or has slept.
  void reset() noexcept { spins_ = 0; }

 private:
  [[nodiscard]] bool has_cpu_to_itself() const noexcept;
  [[nodiscard]] bool goes_on(os::Deadline now) noexcept;

  Runtime* runtime_;
  For awaited_;
  bool is_in_frame_ = false;
  bool shares_cpu_ = false;
  unsigned spins_ = 0;
  os::Deadline began_;
  os::Deadline yielded_;
};

}  // namespace takt::detail
