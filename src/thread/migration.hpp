#pragma once

#include <cstdint>
#include <span>

#include "base/atomic.hpp"
#include "os/migration.hpp"
#include "takt/config.hpp"
#include "thread/context.hpp"

namespace takt::detail {

/// Which CPU a thread that is woken should get.
enum class WakeOn : std::uint8_t {
  any_cpu,      ///< The OS chooses.
  another_cpu,  ///< Not the caller's, as the caller goes on running.
  this_cpu,     ///< The caller's, as the caller is about to sleep.
};

/// Moves a scheduler's threads between the CPUs that their masks allow, where takt knows better
/// than the OS. Nothing stays pinned. See src/core/README.md.
class Migrator {
 public:
  explicit Migrator(const Config& config) noexcept;

  /// False if the settings say so, or once the OS has refused. Relaxed: it only guides speed.
  [[nodiscard]] bool is_on() const noexcept { return is_on_.load(relaxed); }
  /// Whether it can also tell that a thread has been preempted, and `pull` it.
  [[nodiscard]] bool can_pull() const noexcept { return has_cpu_clocks_ && is_on(); }

  void unpark(Context& sleeper, WakeOn where) noexcept;
  /// Moves the calling thread to a CPU that is none of `cpus`. False if it stays.
  bool leave(Context& self, std::span<const int> cpus) noexcept;
  /// Moves a thread that may be running a task onto the caller's CPU. False if it stays.
  bool pull(Context& other) noexcept;

 private:
  class Move;

  bool note(os::MoveResult result) noexcept;

  Atomic<bool> is_on_;
  bool has_cpu_clocks_;
};

}  // namespace takt::detail
