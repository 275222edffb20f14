#include "core/neighbours.hpp"

#include <cstdint>
#include <optional>

#include "base/tuning.hpp"
#include "core/runtime.hpp"
#include "os/migration.hpp"

namespace takt::detail {
namespace {

// A thread that takt knows nothing of may have gone to sleep outside takt.
bool wants_cpu(const Context& other, os::Deadline now) noexcept {
  return other.identity.index.load(relaxed) != no_index ||
         now - other.location.seen_at.load(relaxed) < tuning::location_lifetime;
}

// The thread's CPU clock, unless the thread is running.
std::optional<std::uint64_t> stopped_clock_of(const Context& thread) noexcept {
  const std::uint64_t id = thread.identity.os_id.load(seq_cst);
  const std::optional<std::uint64_t> before = os::cpu_clock(id);
  return os::cpu_clock(id) == before ? before : std::nullopt;
}

}  // namespace

void note_location(Context& self, os::Deadline now) noexcept {
  Location& location = self.location;
  const int cpu = os::current_cpu();
  Atomic<const Context*>& last_here = self.runtime.last_thread_on(cpu);
  if (location.cpu.load(relaxed) != cpu || last_here.load(relaxed) != &self) {
    location.cpu.store(cpu, relaxed);
    last_here.store(&self, relaxed);
    location.may_meet_worker = true;
  }
  if (self.identity.index.load(relaxed) == no_index &&
      now - location.seen_at.load(relaxed) > tuning::location_lifetime / 4)
    location.seen_at.store(now, relaxed);
}

bool leave_shared_cpu(Context& self, os::Deadline now) noexcept {
  Migrator& migrator = self.runtime.migrator();
  if (!migrator.is_on() || now - self.location.moved_at < tuning::move_interval) return false;
  self.location.moved_at = now;
  note_location(self, now);
  self.location.may_meet_worker = true;  // it needs the CPUs of them all
  const Neighbours neighbours{self, now};
  if (!neighbours.shares_cpu() || !neighbours.all_fit()) return false;
  const bool has_left = migrator.leave(self, neighbours.cpus());
  note_location(self, now);
  return has_left;
}

void reclaim_cpu(Context& waiter) noexcept {
  const int here = waiter.location.cpu.load(relaxed);
  if (here == no_index || !waiter.runtime.migrator().is_on()) return;
  const os::Deadline patience = os::Clock::now() + tuning::move_interval;
  waiter.any_awake([&](Context& other) {
    const auto is_here = [&] { return other.location.cpu.load(relaxed) == here; };
    if (&other == &waiter || !other.run_queues.is_owned_by_worker() || !is_here()) return false;
    other.location.must_leave.store(true, relaxed);
    while (is_here() && other.location.doing.load(relaxed) == Location::Doing::nothing &&
           os::Clock::now() < patience) {
      os::yield();
    }
    return false;
  });
}

void give_cpu_to_displaced(Context& self) noexcept {
  Migrator& migrator = self.runtime.migrator();
  if (!migrator.can_pull() || self.location.must_leave.load(relaxed)) return;
  self.any_awake([&](Context& worker) {
    if (!worker.location.must_leave.load(relaxed) ||
        worker.location.doing.load(relaxed) == Location::Doing::nothing)
      return false;
    const int cpu = worker.location.cpu.load(relaxed);
    const bool has_pulled = self.any_awake([&](Context& other) {
      return other.location.cpu.load(relaxed) == cpu && other.is_present() &&
             stopped_clock_of(other) && migrator.pull(other);
    });
    if (has_pulled) worker.location.must_leave.store(false, relaxed);
    return has_pulled;
  });
}

// A thread that is blocked outside takt stands still too. Moving that does nothing, so it is tried
// only once for each reading of its clock.
void give_cpu_to_named_thread(Context& self) noexcept {
  Migrator& migrator = self.runtime.migrator();
  if (!migrator.can_pull()) return;
  self.any_awake([&](Context& other) {
    if (other.identity.named.load(relaxed) == nullptr ||
        other.location.cpu.load(relaxed) == no_index)
      return false;
    const std::optional<std::uint64_t> clock = stopped_clock_of(other);
    return clock && other.location.pulled_at.exchange(*clock, relaxed) != clock &&
           migrator.pull(other);
  });
}

// NOLINTNEXTLINE(*-member-init): see `cpus_`
Neighbours::Neighbours(Context& self, os::Deadline now) noexcept {
  const int here = self.location.cpu.load(relaxed);
  // Workers that have been woken count before they have said where they are.
  int threads = self.runtime.workers().idle().awake() + (self.is_worker() ? 0 : 1);
  self.any_awake([&](const Context& other) {
    const bool is_worker = other.run_queues.is_owned_by_worker();
    if (is_worker && !self.location.may_meet_worker) return false;
    const int cpu = other.location.cpu.load(relaxed);
    if (&other == &self || cpu == no_index || !wants_cpu(other, now)) return false;
    if (!is_worker) ++threads;
    if (count_ != cpus_.size()) cpus_[count_++] = cpu;
    shares_cpu_ |= cpu == here;
    return false;
  });
  self.location.may_meet_worker = shares_cpu_;
  all_fit_ = threads <= self.runtime.usable_cpus();
}

}  // namespace takt::detail
