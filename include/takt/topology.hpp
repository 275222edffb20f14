#pragma once

#include "takt/detail/push_macros.hpp"

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "takt/cpu_set.hpp"
#include "takt/detail/placement_export.hpp"

namespace takt {

/// Whether a core is built for speed or for saving power.
enum class CoreKind : std::uint8_t {
  performance,  ///< Of the fast kind, or of the only kind.
  unknown,      ///< The OS does not say.
  efficiency,   ///< Of a clearly slower kind.
};

/// One physical core.
struct Core {
  /// Its logical CPUs: several with SMT.
  CpuSet cpus{};
  /// Fast or frugal.
  CoreKind kind = CoreKind::unknown;
  /// Higher for a faster core, also within one kind. Only the order means anything.
  int rank = 0;
  /// Cores with the same number share their last-level cache.
  int cache = 0;
  /// The size of that cache, or 0 if the OS does not say.
  std::uint64_t cache_bytes = 0;
  /// The OS's number for the nearest memory.
  std::optional<int> numa_node{};
};

/// A snapshot of a machine's cores, from which to choose CPUs. It changes no thread.
class TAKT_PLACEMENT_API Topology {
 public:
  /// A machine described by the caller. Cores without CPUs are dropped.
  /// @throws Error if two cores share a CPU.
  explicit Topology(std::vector<Core> cores);
  /// The CPUs of this machine that are online and in the process's cpuset, whatever its mask.
  /// @throws Error if hwloc fails.
  [[nodiscard]] static Topology detect();
  /// A machine recorded with `lstopo machine.xml`, for planning.
  /// @throws Error if the file cannot be read or is not hwloc XML.
  [[nodiscard]] static Topology load(const std::string& path);

  /// The cores, sorted by their lowest CPU number.
  [[nodiscard]] const std::vector<Core>& cores() const noexcept { return cores_; }
  /// The part of the machine that is in `cpus`. Choices combine through it:
  /// `t.within(t.of_kind(CoreKind::performance)).one_per_core()`.
  [[nodiscard]] Topology within(const CpuSet& cpus) const;

  /// Every CPU.
  [[nodiscard]] CpuSet cpus() const;
  /// Every CPU but those of the last `count` cores. At least one core stays.
  [[nodiscard]] CpuSet without_last_cores(int count) const;
  /// The CPUs of every core of this kind.
  [[nodiscard]] CpuSet of_kind(CoreKind kind) const;
  /// The CPUs under the largest last-level cache, or under all that share that size.
  [[nodiscard]] CpuSet largest_cache() const;
  /// The CPUs nearest to this NUMA node.
  [[nodiscard]] CpuSet numa_node(int node) const;
  /// The lowest CPU of each core.
  [[nodiscard]] CpuSet one_per_core() const;

 private:
  std::vector<Core> cores_;
};

}  // namespace takt

#include "takt/detail/pop_macros.hpp"
