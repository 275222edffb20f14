#pragma once

#include "takt/detail/push_macros.hpp"

/// @file
/// The library `takt::placement`: which CPUs a scheduler's threads, and the process, run on.

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "takt/console.hpp"
#include "takt/cpu_set.hpp"
#include "takt/detail/placement_export.hpp"
#include "takt/thread_info.hpp"
#include "takt/topology.hpp"

namespace takt {

class NamedThread;
class Placement;
class Scheduler;

namespace detail {
class PlacementControl;
}  // namespace detail

/// A thread of the process, and where the OS lets it run.
struct PlacedThread {
  /// The scheduler's name for it, or else the OS's.
  std::string name{};
  /// The number by which the OS and debuggers know it.
  std::uint64_t os_id = 0;
  /// None for a thread that is not the scheduler's.
  std::optional<ThreadRole> role{};
  /// Its affinity mask.
  CpuSet cpus{};
};

/// What came of a request to a `Placement`.
struct PlacementResult {
  /// Whether it was carried out. If not, nothing has changed.
  bool ok = false;
  /// The CPUs that its threads now have between them, read back from the OS. If there is no such
  /// thread yet, the CPUs that one will get. Empty after a refusal.
  CpuSet cpus{};
  /// How many threads it applied to.
  int threads = 0;
  /// All of this in words, as it was logged.
  std::string message{};
  /// The CPUs that were asked for, or that the placement chose.
  CpuSet requested{};
  /// The threads that the OS would not move.
  std::vector<PlacedThread> refused{};
  /// True if takt cannot place threads on this OS at all.
  bool unsupported = false;
};

/// Adds the commands that drive `placement`, which must be alive whenever one of them runs.
TAKT_PLACEMENT_API void add_commands(Console& console, Placement& placement);

/// A standing, reversible policy for where threads run.
///
/// The *launch mask* is the set of CPUs that the process had when the placement was made; nothing
/// goes beyond it. The *process mask* is a part of that, and every pin is cut to the process mask.
/// Requests act at once, are logged, and hold for threads that start later. Any thread may call any
/// member. Keep one placement per scheduler, and let only one in a process set the process mask.
class TAKT_PLACEMENT_API Placement {
 public:
  /// Moves no thread. `scheduler` must outlive it.
  /// @throws Error if hwloc fails.
  explicit Placement(Scheduler& scheduler);
  /// Gives every thread back the mask that it had.
  ~Placement();
  Placement(const Placement&) = delete;
  Placement& operator=(const Placement&) = delete;

  /// Confines the workers, standby ones included. No more of them run than they have CPUs.
  PlacementResult pin_workers(const CpuSet& cpus);
  /// Gives each worker the mask that it had before its first pin, within the process mask.
  PlacementResult reset_workers();

  /// Confines whichever thread serves `thread`, now or later, for as long as it does.
  /// @throws Error if `thread` belongs to another scheduler.
  PlacementResult pin(const NamedThread& thread, const CpuSet& cpus);
  /// Undoes `pin`, or `isolate`, for one named thread.
  PlacementResult unpin(const NamedThread& thread);

  /// Puts the named threads and the workers on separate physical cores, in place of every pin. The
  /// best core goes to the thread called Game, or else to the first. The result's `cpus` are the
  /// workers'. It chooses again when the process mask changes, or a named thread comes or goes.
  PlacementResult isolate();
  /// Undoes `isolate` and every pin. The process mask stays.
  PlacementResult unpin_all();

  /// Confines every thread of the process, takt's or not, and ends any reservation.
  PlacementResult set_process_affinity(const CpuSet& cpus);
  /// Leaves the last `count` of the process's physical cores to other software, in place of any
  /// earlier reservation. At least one core stays. 0 or less ends the reservation.
  PlacementResult reserve_cores(int count);

  /// The CPUs that the process may use now.
  [[nodiscard]] CpuSet process_affinity() const;
  /// Every thread of the process, the scheduler's first, with its mask read from the OS.
  [[nodiscard]] std::vector<PlacedThread> threads() const;

 private:
  friend void add_commands(Console& console, Placement& placement);
  Scheduler* scheduler_;
  std::unique_ptr<detail::PlacementControl> control_;
};

}  // namespace takt

#include "takt/detail/pop_macros.hpp"
