#include "placement/policy.hpp"

#include <algorithm>

#include "placement/seating.hpp"

namespace takt::detail {

bool Policy::pins_any() const {
  return workers.stands() || other_named.stands() ||
         std::ranges::any_of(named, [](const auto& entry) { return entry.second.stands(); });
}

Pin Policy::pin_of(const ThreadInfo& thread) const {
  if (is_worker(thread.role)) return workers;
  if (thread.role != ThreadRole::named) return {};
  const auto found = named.find({thread.index, thread.name});
  return found == named.end() ? other_named : found->second;
}

CpuSet Policy::unreserved_cpus(const Machine& machine) const {
  return machine.launch & process.value_or(machine.launch);
}

CpuSet Policy::process_cpus(const Machine& machine) const {
  CpuSet cpus = unreserved_cpus(machine);
  if (reserved_cores <= 0) return cpus;
  const Topology cores = machine.topology->within(machine.os.available(cpus));
  return cpus - (cores.cpus() - cores.without_last_cores(reserved_cores));
}

Layout::Layout(const Machine& machine, Policy policy, std::span<const ThreadInfo> named)
    : machine_(&machine), policy_(std::move(policy)), process_(policy_.process_cpus(machine)) {
  if (policy_.workers.isolated || policy_.other_named.isolated) {
    isolation_ = isolate(machine.topology->within(machine.os.available(process_)), named);
  }
  workers_ = policy_.workers.isolated ? isolation_.workers : policy_.workers.cpus & process_;
}

CpuSet Layout::mask_of(const ThreadInfo& thread) const {
  const Pin pin = policy_.pin_of(thread);
  if (!is_worker(thread.role)) {
    const auto share = isolation_.named.find(thread.index);
    return pin.isolated && share != isolation_.named.end() ? share->second : pin.cpus & process_;
  }
  // Only a worker that stays under one cache can know its neighbours. A standby thread may replace
  // any of them, so it stays free.
  std::optional<CpuSet> seat;
  if (pin.isolated && thread.role == ThreadRole::worker) {
    seat = seat_by_cache(machine_->topology->within(workers_), thread.index);
  }
  return seat_by_group(machine_->os.groups(seat.value_or(workers_)), thread.index);
}

}  // namespace takt::detail
