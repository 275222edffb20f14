#pragma once

#include <concepts>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "placement/placer.hpp"
#include "takt/placement.hpp"

namespace takt::detail {

/// Turns requests into policies, and what came of them into words. It is `Placement`, with the OS,
/// the topology and the scheduler left open for tests.
class PlacementControl final : public ThreadListener {  // NOLINT(*-virtual-class-destructor)
 public:
  PlacementControl(std::unique_ptr<Affinity> os, std::optional<Topology> topology,
                   SchedulerHooks hooks, std::span<const ThreadInfo> existing);

  PlacementResult pin_workers(const CpuSet& cpus);
  PlacementResult reset_workers();
  PlacementResult pin(const Policy::Name& thread, const CpuSet& cpus);
  PlacementResult unpin(const Policy::Name& thread);
  PlacementResult isolate();
  PlacementResult unpin_all();
  PlacementResult set_process_affinity(const CpuSet& cpus);
  PlacementResult reserve_cores(int count);
  /// Restores every mask.
  void release() { placer_.release(); }

  [[nodiscard]] CpuSet process_affinity() const;
  [[nodiscard]] std::vector<PlacedThread> threads() const;
  [[nodiscard]] std::vector<ThreadInfo> members() const { return placer_.members(); }
  [[nodiscard]] const Machine& machine() const { return placer_.machine(); }
  /// Why no request can succeed, or nothing.
  [[nodiscard]] std::string why_unsupported() const;
  /// Why no request that needs the topology can, or nothing.
  [[nodiscard]] std::string why_no_topology() const;

  void thread_joined(const ThreadInfo& thread) noexcept override { placer_.thread_joined(thread); }
  void thread_leaving(const ThreadInfo& thread) noexcept override {
    placer_.thread_leaving(thread);
  }

 private:
  PlacementResult request(const std::string& goal, const CpuSet& cpus,
                          std::invocable<Policy> auto carry_out);
  PlacementResult confine(Policy policy);
  PlacementResult loosen(const Policy& from, const Policy& to, Placer::Foreign foreign);
  [[nodiscard]] CpuSet usable(const Policy& policy) const;

  const std::unique_ptr<Affinity> os_;
  // Held from reading the policy to replacing it. Listeners never take it.
  std::mutex requests_;
  Placer placer_;
};

}  // namespace takt::detail
