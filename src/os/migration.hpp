#pragma once

// Moving a thread to another CPU. No OS has a call for that, so the thread's affinity mask is
// narrowed, and then restored at once. See src/core/README.md.

#include <cstdint>
#include <optional>
#include <span>

#include "takt/detail/function_ref.hpp"

namespace takt::detail::os {

/// Which way a thread is moved, with respect to some CPUs.
enum class Move : std::uint8_t { onto, off };

enum class MoveResult : std::uint8_t {
  moved,
  not_possible,  ///< The thread's mask has no such CPU, or nothing else. It was left alone.
  refused,       ///< The OS does not let the program read or set masks.
};

/// False on a back end whose moves are all refused.
[[nodiscard]] bool can_move_threads() noexcept;

// Each of these needs a `MoveScope`, and a thread that cannot end meanwhile.

/// For the caller, or for a thread that runs none of the user's code until this has returned. A
/// sleeping thread gets its CPU as it is woken, so `meanwhile` is called while the mask is narrow.
/// It is called once whatever the result.
MoveResult move_thread(std::uint64_t thread, Move move, std::span<const int> cpus,
                       FunctionRef<void()> meanwhile) noexcept;

/// Moves a thread that is in the user's code onto the caller's CPU. Any thread or process that it
/// starts during the call gets its whole mask back too.
MoveResult pull_thread(std::uint64_t thread) noexcept;

/// The nanoseconds that `thread` has spent on a CPU. None if the OS does not say.
[[nodiscard]] std::optional<std::uint64_t> cpu_clock(std::uint64_t thread) noexcept;

/// Held during a move. Only moves of different threads overlap, and none overlaps a pause.
class [[nodiscard]] MoveScope {
 public:
  explicit MoveScope(std::uint64_t thread) noexcept;
  ~MoveScope();
  MoveScope(const MoveScope&) = delete;
  MoveScope& operator=(const MoveScope&) = delete;

  /// False during a pause, or another move of the thread, perhaps by another scheduler.
  [[nodiscard]] bool may_move() const noexcept { return may_move_; }

 private:
  std::uint64_t thread_;
  bool may_move_;
};

/// Between these no move is under way in the process, so masks can be read and set. They nest.
void pause_moves() noexcept;
void resume_moves() noexcept;
/// In the child of a fork, which has none of the threads that were moving or pausing.
void forget_moves() noexcept;

}  // namespace takt::detail::os
