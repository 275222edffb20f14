#include "exec/timers.hpp"

#include <algorithm>
#include <iterator>
#include <tuple>
#include <utility>

#include "base/errors.hpp"
#include "core/entry_scope.hpp"
#include "core/runtime.hpp"
#include "core/sleep.hpp"
#include "dependency/complete.hpp"
#include "dependency/events.hpp"
#include "takt/after.hpp"
#include "takt/delay.hpp"
#include "takt/scheduler.hpp"

namespace takt {
namespace detail {

bool Timers::is_later(const Timer& a, const Timer& b) noexcept {
  return std::tie(a.due, a.number) > std::tie(b.due, b.number);
}

Task<> Timers::add(Context& context, os::Deadline due) {
  auto event =
      Access::adopt<Task<>>(&runtime_->services().events->make(context, Label{delay_name.data()}));
  // Periodic work would keep shutdown open. The timer is not cancelled at once, as it may be the
  // time-out of work that can still finish: shutdown cancels it when nothing else can run.
  if (runtime_->is_stopping()) return event;
  OnExit undo{[&] { cancel_node(context, *node_of(event)); }};
  std::unique_lock lock{mutex_};
  start_thread_if_needed(runtime_->workers().count());
  if (heap_.size() > 2 * size_after_forgetting_) forget_cancelled();
  heap_.push_back({due, added_++, event});
  undo.dismiss();
  peak_.note(heap_.size());
  std::ranges::push_heap(heap_, is_later);
  if (due >= next_due()) return event;

  update_next_due();
  Context* const sleeper = has_started_ && thread_ ? &thread_->context() : nullptr;
  lock.unlock();
  sleeper != nullptr ? sleeper->parker.unpark() : runtime_->wake_pool_runners();
  return event;
}

// Time-outs that were cancelled long before they are due would otherwise pile up.
void Timers::forget_cancelled() noexcept {
  std::erase_if(heap_,
                [](const Timer& timer) { return status_of(timer.event) != Status::pending; });
  std::ranges::make_heap(heap_, is_later);
  size_after_forgetting_ = heap_.size();
  update_next_due();
}

// It looks at a sample, so that timers which are all pending cost a trim little.
bool Timers::has_many_cancelled() const noexcept {
  constexpr std::size_t samples = 64;
  std::size_t cancelled = 0;
  for (std::size_t at = 0; at < samples && !heap_.empty(); ++at) {
    if (status_of(heap_[at * heap_.size() / samples].event) != Status::pending) ++cancelled;
  }
  return cancelled >= samples / 4;
}

void Timers::trim() noexcept {
  // `change_workers` holds the mutex while it waits for threads, of which the caller may be one.
  const std::unique_lock lock{mutex_, std::try_to_lock};
  if (!lock.owns_lock()) return;
  if (has_many_cancelled()) forget_cancelled();
  size_after_forgetting_ = std::min(size_after_forgetting_, heap_.size());
  const std::size_t wanted = std::max(peak_.end_period(heap_.size()), tuning::timers_kept);
  if (wanted > heap_.capacity() / tuning::oversize_factor) return;
  static_cast<void>(guarded([&] {
    std::pmr::vector<Timer> smaller{heap_.get_allocator()};
    smaller.reserve(2 * wanted);
    std::ranges::move(heap_, std::back_inserter(smaller));
    heap_.swap(smaller);
  }));
}

void Timers::update_next_due() noexcept {
  next_due_.store(heap_.empty() ? os::never : heap_.front().due, seq_cst);
}

void Timers::fire_due(Context& context) noexcept {
  if (!has_due()) return;
  const EntryScope entry{context};
  for (const os::Deadline now = os::Clock::now();;) {
    std::unique_lock lock{mutex_};
    if (heap_.empty() || heap_.front().due > now) return;
    std::ranges::pop_heap(heap_, is_later);
    const Task<> event = std::move(heap_.back().event);
    heap_.pop_back();
    update_next_due();
    lock.unlock();
    trigger_event(context, *node_of(event));
  }
}

void Timers::change_workers(int count, FunctionRef<void()> change) {
  if (count == 0) return change();  // without the mutex, as this calls the user's wake hooks
  const std::lock_guard lock{mutex_};
  if (!heap_.empty()) start_thread_if_needed(count);
  change();
}

void Timers::start_thread_if_needed(int workers) {
  if (has_started_ || workers == 0 || runtime_->is_closed()) return;
  if (!thread_) {
    const int index = runtime_->workers().capacity();
    thread_.emplace(*runtime_,
                    ThreadInfo{.name = "takt-timer", .role = ThreadRole::timer, .index = index},
                    static_cast<Work&>(*this));
  }
  thread_->start();
  has_started_ = true;
}

void Timers::run() noexcept {
  Context& context = *this_thread.present;
  while (!runtime_->is_closed()) {
    fire_due(context);
    sleep(context, next_due());
  }
}

void Timers::join() noexcept {
  std::unique_lock lock{mutex_};  // after this, nobody starts it
  ManagedThread* const thread = thread_ ? &*thread_ : nullptr;
  lock.unlock();
  if (thread == nullptr) return;
  thread->context().parker.unpark();
  thread->join();
}

}  // namespace detail

Task<> delay(Scheduler& scheduler, Duration time) {
  detail::Runtime& runtime = detail::Access::impl(scheduler);
  return runtime.services().timers->add(runtime.context(),
                                        detail::os::Clock::now() + time.nanoseconds());
}

}  // namespace takt
