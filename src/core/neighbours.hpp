#pragma once

// Which CPUs a scheduler's threads are on, as far as they have said.

#include <array>
#include <cstddef>
#include <span>

#include "os/os.hpp"
#include "thread/context.hpp"

namespace takt::detail {

/// Says where the calling thread is. It writes only if that has changed, or was said long ago.
void note_location(Context& self, os::Deadline now) noexcept;

/// For a worker that may share its CPU with another of the scheduler's threads: moves it to one
/// that none of them is on. False if it stays.
bool leave_shared_cpu(Context& self, os::Deadline now) noexcept;

/// For a waiter that has woken: asks the workers that are on its CPU to leave. One that is between
/// jobs, as after handing over the CPU, has been preempted by the waiter, and gets a moment to go.
void reclaim_cpu(Context& waiter) noexcept;

/// For a worker that is about to sleep because a waiter has taken back its core. If that waiter and
/// a busy worker are now on one CPU, the one of them that is not running gets the caller's.
void give_cpu_to_displaced(Context& self) noexcept;

/// For a searcher that has found no work for a while in a frame. The named thread that hands out
/// the work may have been preempted, and if so it gets the caller's CPU.
void give_cpu_to_named_thread(Context& self) noexcept;

/// The scheduler's other threads that want a CPU, at one moment. It leaves out the workers' CPUs
/// unless `Location::may_meet_worker`, since every idle worker would read a line of every other.
class Neighbours {
 public:
  Neighbours(Context& self, os::Deadline now) noexcept;

  /// Whether one of them was last seen on the caller's CPU.
  [[nodiscard]] bool shares_cpu() const noexcept { return shares_cpu_; }
  /// Whether there is a CPU for each of them, and for the caller.
  [[nodiscard]] bool all_fit() const noexcept { return all_fit_; }
  [[nodiscard]] std::span<const int> cpus() const noexcept { return {cpus_.data(), count_}; }

 private:
  // With more, a worker that moves may land on one of the rest, and has to move again.
  static constexpr std::size_t most_cpus = 128;

  std::array<int, most_cpus> cpus_;  // NOLINT(*-member-init): only the first `count_` are read
  std::size_t count_ = 0;
  bool shares_cpu_ = false;
  bool all_fit_ = false;
};

}  // namespace takt::detail
