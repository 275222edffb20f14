#pragma once

#include <array>
#include <cstddef>

#include "base/atomic.hpp"
#include "base/cpu.hpp"
#include "core/frame_history.hpp"
#include "os/os.hpp"
#include "takt/frame.hpp"

namespace takt::detail {

class Runtime;

/// What is behind a `Frame`.
struct OpenFrame {
  Runtime* runtime;
  const char* name;
  os::Deadline began;
  os::Deadline deadline;
  bool is_on_named_thread;
  Atomic<os::Deadline>* slot = nullptr;  // where `Frames` shows its deadline, unless all were taken
};

/// The frames that are open, as idle workers need to know them, and those that have ended. It takes
/// no lock, so a thread that is preempted in it holds up nobody's frame.
class Frames {
 public:
  void open(OpenFrame& frame) noexcept;
  void close(OpenFrame& frame, os::Deadline now) noexcept;

  /// Until when workers should stay ready.
  [[nodiscard]] os::Deadline ready_until() const noexcept;

  /// Whether some frame is open, and none began on a thread that placement knows nothing of.
  [[nodiscard]] bool are_open_on_named_threads() const noexcept {
    return on_named_threads_.load(seq_cst) != 0 && on_other_threads_.load(seq_cst) == 0;
  }

  [[nodiscard]] const FrameHistory& history() const noexcept { return history_; }

 private:
  static constexpr os::Deadline vacant{};
  static constexpr std::size_t slot_count = 16;

  // How many frames are open.
  alignas(cache_line) Atomic<int> on_named_threads_{0};
  Atomic<int> on_other_threads_{0};
  Atomic<int> without_slot_{0};

  Atomic<std::size_t> slots_used_{0};  // ever
  // The frames that found no slot share the latest deadline that any of them has had.
  Atomic<os::Deadline> shared_deadline_{};
  std::array<Atomic<os::Deadline>, slot_count> slots_{};

  alignas(cache_line) FrameHistory history_;
};

}  // namespace takt::detail
