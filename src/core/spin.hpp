#pragma once

#include <cstdint>

#include "os/os.hpp"

namespace takt::detail {

class Context;
class Neighbours;

/// Measures how long a thread has been looking for work, and says when to sleep. Meanwhile it
/// lets the scheduler's other threads have the CPU, by yielding or by moving to another.
class Spin {
 public:
  enum class For : std::uint8_t {
    any_thread,  ///< What it waits for may come from a named thread.
    helpers,     ///< It comes from the threads that help with its loop or join.
    pool_work,   ///< An idle worker, which goes on for as long as a frame is open.
  };

  Spin(Context& context, For awaited) noexcept : context_(&context), awaited_(awaited) {}

  /// Waits a moment before the next look. False when it is time to sleep.
  [[nodiscard]] bool pause() noexcept;

  /// How often it has paused since `reset`.
  [[nodiscard]] unsigned spins() const noexcept { return spins_; }

  /// The time, as of a recent `pause`.
  [[nodiscard]] os::Deadline now() const noexcept { return now_; }

  /// The thread found work, or has slept.
  void reset() noexcept { spins_ = 0; }

 private:
  enum class Yields : std::uint8_t { never, now_and_then, always };

  [[nodiscard]] Yields look_around() noexcept;

  [[nodiscard]] bool may_keep_cpu(const Neighbours& neighbours) const noexcept;
  [[nodiscard]] bool goes_on() noexcept;
  [[nodiscard]] bool pause_in_real_time() noexcept;

  Context* context_;
  For awaited_;
  Yields yields_ = Yields::now_and_then;
  bool is_in_frame_ = false;
  unsigned spins_ = 0;
  os::Deadline now_;
  os::Deadline began_;
  os::Deadline looked_;
  os::Deadline polled_;  // for a preempted named thread
};

}  // namespace takt::detail
