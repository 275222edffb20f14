#include "exec/trimmer.hpp"

#include <chrono>
#include <utility>

#include "core/entry_scope.hpp"
#include "core/runtime.hpp"
#include "dependency/complete.hpp"
#include "dependency/stale_entries.hpp"
#include "exec/timers.hpp"

namespace takt::detail {
namespace {

// If the clock has stepped back, the difference is huge.
bool has_passed(const Atomic<Ticks>& since, std::chrono::nanoseconds span) noexcept {
  const Ticks then = since.load(relaxed);
  return ticks() - then >= roughly(span);
}

}  // namespace

void Trimmer::trim_while_idle(Context& context, FunctionRef<bool()> is_needed) noexcept {
  const auto is_due = [this] { return has_passed(pass_ended_, tuning::trim_period); };
  if (!is_due() || context.runtime.is_stopping() || is_busy_.exchange(true, seq_cst)) return;
  const EntryScope entry{context};
  while (is_due() && !is_needed()) {
    if (!step(context)) pass_ended_.store(ticks(), relaxed);
    paused_.store(ticks(), relaxed);
  }
  is_busy_.store(false, seq_cst);
}

// While a pass is overdue, every call comes here.
TAKT_SLOW_PATH void Trimmer::check_and_trim(Context& context) noexcept {
  if (!has_passed(pass_ended_, tuning::trim_period + tuning::trim_grace)) {
    context.scheduling.calls_since_trim_check = 0;
    return;
  }
  if (!has_passed(paused_, tuning::trim_slice_interval)) return;
  trim_while_idle(context,
                  [began = ticks()] { return ticks() - began >= roughly(tuning::trim_slice); });
}

// False once the pass is over.
bool Trimmer::step(Context& context) noexcept {
  Runtime& runtime = context.runtime;
  if (stage_ == Stage::buffers) {
    runtime.services().timers->trim();
    drop_oldest_stale_entries(context);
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
