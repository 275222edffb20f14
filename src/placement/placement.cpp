#include "takt/placement.hpp"

#include <tuple>

#include "placement/commands.hpp"
#include "placement/control.hpp"
#include "placement/discovery.hpp"
#include "takt/detail/raise.hpp"
#include "takt/detail/thread_control.hpp"
#include "takt/named_thread.hpp"
#include "takt/scheduler.hpp"

namespace takt {
namespace {

detail::SchedulerHooks hooks_of(Scheduler& scheduler) {
  return {
      .await_threads = [&] { std::ignore = scheduler.threads(); },
      .limit_workers =
          [&](std::optional<int> limit) { detail::limit_running_workers(scheduler, limit); },
      .set_cache_group =
          [&](int thread, std::optional<int> group) {
            detail::set_cache_group(scheduler, thread, group);
          },
      .log = [&](LogLevel level, std::string_view text) { detail::log(scheduler, level, text); },
      .set_workers_apart = [&](bool apart) { detail::set_workers_apart(scheduler, apart); }};
}

detail::Policy::Name name_in(const Scheduler& scheduler, const NamedThread& thread) {
  if (&detail::scheduler_of(thread) != &scheduler) {
    detail::raise(thread.name() + " belongs to another scheduler than this placement's");
  }
  return {detail::index_of(thread), thread.name()};
}

}  // namespace

Placement::Placement(Scheduler& scheduler)
    : scheduler_(&scheduler),
      control_(std::make_unique<detail::PlacementControl>(
          detail::native_affinity(), detail::this_machine(), hooks_of(scheduler),
          scheduler.threads())) {
  detail::add_listener(scheduler, *control_);
}

Placement::~Placement() {
  // In this order, a thread that is starting meanwhile is still freed from its creator's pin.
  control_->release();
  detail::remove_listener(*scheduler_, *control_);
}

PlacementResult Placement::pin_workers(const CpuSet& cpus) { return control_->pin_workers(cpus); }

PlacementResult Placement::reset_workers() { return control_->reset_workers(); }

PlacementResult Placement::pin(const NamedThread& thread, const CpuSet& cpus) {
  return control_->pin(name_in(*scheduler_, thread), cpus);
}

PlacementResult Placement::unpin(const NamedThread& thread) {
  return control_->unpin(name_in(*scheduler_, thread));
}

PlacementResult Placement::isolate() { return control_->isolate(); }

PlacementResult Placement::unpin_all() { return control_->unpin_all(); }

PlacementResult Placement::set_process_affinity(const CpuSet& cpus) {
  return control_->set_process_affinity(cpus);
}

PlacementResult Placement::reserve_cores(int count) { return control_->reserve_cores(count); }

CpuSet Placement::process_affinity() const { return control_->process_affinity(); }

std::vector<PlacedThread> Placement::threads() const { return control_->threads(); }

void add_commands(Console& console, Placement& placement) {
  detail::add_placement_commands(console, *placement.control_);
}

}  // namespace takt
