#pragma once

// What has been asked for, and the masks that follow from it. Nothing here changes a thread.

#include <map>
#include <optional>
#include <span>
#include <string>
#include <utility>

#include "placement/isolation.hpp"
#include "placement/os/affinity.hpp"
#include "takt/thread_info.hpp"
#include "takt/topology.hpp"

namespace takt::detail {

/// What a placement has to work with.
struct Machine {
  const Affinity& os;
  CpuSet launch;
  /// None if hwloc was made to describe another machine.
  std::optional<Topology> topology;
};

/// Where a role's threads belong. The default leaves them alone.
struct Pin {
  CpuSet cpus{};
  /// Wherever the isolation puts them, in place of `cpus`.
  bool isolated = false;

  [[nodiscard]] bool stands() const { return isolated || !cpus.empty(); }
};

/// The standing requests.
struct Policy {
  /// A thread index and a name, since an index can pass to a later `NamedThread`.
  using Name = std::pair<int, std::string>;

  std::optional<CpuSet> process{};
  int reserved_cores = 0;
  Pin workers{};
  std::map<Name, Pin> named{};
  /// For those that `named` does not mention.
  Pin other_named{};

  [[nodiscard]] bool confines_process() const { return process || reserved_cores > 0; }
  [[nodiscard]] bool pins_any() const;
  [[nodiscard]] Pin pin_of(const ThreadInfo& thread) const;
  /// The process mask before any cores are reserved.
  [[nodiscard]] CpuSet unreserved_cpus(const Machine& machine) const;
  [[nodiscard]] CpuSet process_cpus(const Machine& machine) const;
};

inline bool is_worker(ThreadRole role) {
  return role == ThreadRole::worker || role == ThreadRole::standby || role == ThreadRole::blocking;
}

/// A policy, worked out for the named threads and the available CPUs of one moment.
class Layout {
 public:
  Layout(const Machine& machine, Policy policy, std::span<const ThreadInfo> named);

  [[nodiscard]] const Policy& policy() const { return policy_; }
  [[nodiscard]] const CpuSet& process() const { return process_; }
  [[nodiscard]] const Isolation& isolation() const { return isolation_; }
  /// The workers' CPUs. Empty if they are not pinned, or the process has none of their CPUs.
  [[nodiscard]] const CpuSet& workers() const { return workers_; }
  /// Empty in the same cases.
  [[nodiscard]] CpuSet mask_of(const ThreadInfo& thread) const;

 private:
  const Machine* machine_;
  Policy policy_;
  CpuSet process_;
  Isolation isolation_;
  CpuSet workers_;
};

}  // namespace takt::detail
