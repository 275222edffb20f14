#include "exec/trimmer.hpp"

#include <algorithm>
#include <chrono>
#include <utility>

#include "core/entry_scope.hpp"
#include "core/runtime.hpp"
#include "dependency/complete.hpp"
#include "dependency/stale_entries.hpp"
#include "exec/timers.hpp"

namespace takt::detail {
namespace {

// A clock that has stepped back gives a huge unsigned difference, which only trims early.
bool has_passed(const Atomic<Ticks>& since, std::chrono::nanoseconds span) noexcept {
  const Ticks then = since.load(relaxed);
  return ticks() - then >= roughly(span);
}

}  // namespace

bool Trimmer::is_due() const noexcept { return has_passed(pass_ended_, tuning::trim_period); }

// Ending its search may make the worker wake another, which under a seed the clock must not cause.
bool Trimmer::wants_idle_worker(const Context& context) const noexcept {
  return is_due() && !context.runtime.schedule().is_on() && !context.runtime.is_realtime();
}

void Trimmer::trim_while_idle(Context& context) noexcept {
  trim_until(context, [&context] {
    return std::ranges::any_of(all_priorities, [&context](Priority priority) {
      return StealRing::has_work(context.run_queues, priority);
    });
  });
}

void Trimmer::trim_until(Context& context, FunctionRef<bool()> must_stop) noexcept {
  if (!is_due() || context.runtime.is_stopping()) return;
  if (is_busy_.exchange(true, acquire)) return;  // pairs with the store below
  const EntryScope entry{context};
  while (is_due() && !must_stop()) {
    if (!pass_.step(context)) pass_ended_.store(ticks(), relaxed);
    paused_.store(ticks(), relaxed);
  }
  is_busy_.store(false, release);  // pairs with the exchange above
}

// The count of calls is not reset while a pass is overdue, so that every call then comes here.
TAKT_SLOW_PATH void Trimmer::check_and_trim(Context& context) noexcept {
  if (context.runtime.is_realtime() ||
      !has_passed(pass_ended_, tuning::trim_period + tuning::trim_grace)) {
    context.scheduling.calls_since_trim_check = 0;
    return;
  }
  if (!has_passed(paused_, tuning::trim_slice_interval)) return;
  trim_until(context, [began = ticks()] { return ticks() - began >= roughly(tuning::trim_slice); });
}

bool TrimPass::step(Context& context) noexcept {
  Runtime& runtime = context.runtime;
  if (stage_ == Stage::buffers) {
    runtime.services().timers->trim();
    // Stale entries wake workers and are stolen, so dropping them by the clock would make a seeded
    // schedule unrepeatable.
    if (!runtime.schedule().is_on()) drop_oldest_stale_entries(context);
    trim_dead_edges(context);
    context.heap.flush();
    next_ = runtime.contexts().newest();
    stage_ = Stage::heaps;
  } else if (stage_ == Stage::heaps && next_ != nullptr) {
    if (!next_->heap.trim_some()) std::exchange(next_, next_->older)->run_queues.trim();
  } else if (stage_ == Stage::heaps) {
    runtime.arena().end_period();
    stage_ = Stage::regions;
  } else if (!runtime.arena().trim_some()) {
    stage_ = Stage::buffers;
    return false;
  }
  return true;
}

}  // namespace takt::detail
