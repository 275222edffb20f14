#include "core/runtime.hpp"

#include <algorithm>
#include <utility>

#include "base/tuning.hpp"
#include "core/settings.hpp"
#include "os/realtime.hpp"

namespace takt::detail {

Runtime::Runtime(Config config, Hooks& hooks)
    : config_(checked(std::move(config))),
      hooks_(&hooks),
      usable_cpus_(os::usable_cpus()),
      cpus_counted_at_(os::Clock::now()),
      spin_(config_.spin),
      schedule_(config_),
      arena_(Arena::make(this, *config_.memory,
                         is_realtime() ? Arena::Heaps::stocked : Arena::Heaps::trimmed)),
      // Private pushes have no yield point, so a seeded schedule disables them.
      steal_ring_(schedule_.is_on() || is_realtime() ? std::nullopt
                                                     : os::prepare_to_fence_every_thread()),
      contexts_(*this, *arena_, steal_ring_, hooks),
      trace_control_(config_, contexts_),
      thread_registry_(contexts_, config_.observer),
      worker_priority_(config_, contexts_),
      migrator_(config_),
      workers_(config_, migrator_, usable_cpus_) {}

// Relaxed: two threads that count at once only do the work twice.
void Runtime::recount_cpus(os::Deadline now) noexcept {
  if (now - cpus_counted_at_.load(relaxed) < tuning::cpu_count_lifetime) return;
  cpus_counted_at_.store(now, relaxed);
  usable_cpus_.store(thread_spawner_.usable_cpus(), relaxed);
}

// One CPU is left for the thread that hands out the work, unless that has lent it.
bool Runtime::has_cpu_to_spare() const noexcept {
  const IdleState::State idle = workers_.idle();
  const int lent = idle.target() - workers_.places();
  return !schedule_.is_on() && idle.awake() - lent < usable_cpus();
}

void Runtime::wake_for_frame() noexcept {
  const IdleState::State idle = workers_.idle();
  const int searchers = std::max(1, idle.searching() + usable_cpus() - 1 - idle.awake());
  if (!idle.wants_worker(searchers) || idle.awake() >= workers_.places()) return;
  if (is_stopping() || schedule_.is_on()) return;  // under a seed, the clock must have no say
  // An ordinary thread could be preempted while it wakes a worker, which then counts as searching.
  if (is_realtime() && !os::is_realtime_thread()) return;
  if (os::Clock::now() < frames_.ready_until()) workers_.wake(searchers);
}

TAKT_SLOW_PATH void Runtime::announce_without_workers(Context& context) noexcept {
  if (pool_wake_flag_.exchange(false, seq_cst)) wake_pool_runners();
  if (is_closed()) hooks_->cancel_own_jobs(context);
}

void Runtime::wake_pool_runners() noexcept {
  // Pairs with the fence of a thread that has just got its context, and is about to sleep.
  full_fence();
  contexts_.any_with_thread([this](Context& context) {
    if (!workers_.is_asleep(context)) context.parker.unpark();
    return false;
  });
  hooks_->call_wake_hooks();
}

void Runtime::prepare_thread(const ThreadInfo& thread) const noexcept {
  os::set_thread_name(thread.name);
  os::before_exit_on_own_thread(&note_exit);
  floating_point_mode_.adopt();
}

}  // namespace takt::detail
