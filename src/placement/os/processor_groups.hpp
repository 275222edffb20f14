#pragma once

#include <cstdint>
#include <optional>
#include <system_error>
#include <vector>

#include "placement/os/affinity.hpp"

namespace takt::detail {

/// Windows's `GROUP_AFFINITY`.
struct GroupMask {
  int group = 0;
  std::uint64_t mask = 0;
};

/// Windows's `GetProcessAffinityMask`, and what is needed to interpret it.
struct ProcessMasks {
  /// The group of the calling thread.
  int group = 0;
  /// `process` is about the process's primary group, and `system` about the caller's. Both are 0
  /// once a thread has been moved to another group.
  std::uint64_t process = 0;
  std::uint64_t system = 0;
  /// Whether the process has several groups, as on Windows 11 it has until it is confined.
  bool spans_groups = false;
};

/// Affinity as Windows has it: CPUs come in groups of up to 64, a thread's mask lies within one
/// group, and the process has a mask only while it keeps to one group.
///
/// It includes no OS header, so that tests can put a machine of several groups beneath it.
class GroupedAffinity : public Affinity {
 public:
  [[nodiscard]] CpuSet launch_cpus() const final { return process_cpus(); }
  [[nodiscard]] CpuSet process_cpus() const final;
  [[nodiscard]] CpuSet available(const CpuSet& cpus) const final;
  [[nodiscard]] std::vector<CpuSet> groups(const CpuSet& cpus) const final;
  [[nodiscard]] std::optional<CpuSet> cpus_of(ThreadId thread) const final;
  std::error_code set_cpus(ThreadId thread, const CpuSet& cpus) final;
  std::error_code set_process_cpus(const CpuSet& cpus) final;
  /// A new thread takes the process's mask, never its creator's.
  void await_children(std::span<const ThreadId>) const final {}

 private:
  [[nodiscard]] virtual std::vector<GroupMask> active_groups() const = 0;
  [[nodiscard]] virtual ProcessMasks process_masks() const = 0;
  [[nodiscard]] virtual std::optional<GroupMask> thread_mask(ThreadId thread) const = 0;
  virtual std::error_code set_thread_mask(ThreadId thread, GroupMask mask) = 0;
  virtual std::error_code set_process_mask(std::uint64_t mask) = 0;

  [[nodiscard]] CpuSet active_cpus() const;
};

}  // namespace takt::detail
