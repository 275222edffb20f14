#include "pool/worker_pool.hpp"

#include <algorithm>
#include <string>

#include "base/errors.hpp"
#include "core/runtime.hpp"
#include "pool/worker.hpp"

namespace takt::detail {

WorkerPool::WorkerPool(Runtime& runtime, const Config& config)
    : runtime_(&runtime),
      max_count_(config.max_workers.value_or(0)),
      max_standby_(config.max_standby),
      max_background_(config.max_background.value_or(1)),
      table_(static_cast<std::size_t>(capacity())),
      idle_(capacity()) {}

WorkerPool::~WorkerPool() = default;

bool WorkerPool::is_asleep(const Context& context) const noexcept {
  const int index = context.thread_index.load(seq_cst);
  return index != Context::none && index < capacity() && idle_.is_asleep(index);
}

void WorkerPool::set_count(int count) {
  count = std::min(count, max_count_);
  {
    const std::lock_guard lock{mutex_};
    while (started_ - blocked_ < count && can_start_for(count)) start_thread(count);
    const std::lock_guard target_lock{target_mutex_};
    count_.store(count, seq_cst);
    update_target();
  }
  if (count == 0) runtime_->wake_pool_runners();
}

void WorkerPool::set_limit(std::optional<int> limit) {
  const std::lock_guard lock{target_mutex_};
  limit_ = limit;
  update_target();
}

void WorkerPool::update_target() noexcept {
  idle_.set_target(std::min(count(), std::max(1, limit_.value_or(max_count_))));
  wake(1);  // it wakes the next, and so on, for as long as there is work
}

bool WorkerPool::can_start_for(int count) const noexcept {
  return started_ < count + max_standby_ && !runtime_->is_closed();
}

void WorkerPool::start_thread(int count) {
  std::unique_ptr<Worker>& worker = table_[static_cast<std::size_t>(started_)];
  if (worker == nullptr) worker = std::make_unique<Worker>(*runtime_, started_);
  worker->start(started_ < count ? ThreadRole::worker : ThreadRole::standby);
  ++started_;
}

void WorkerPool::wake(int searchers) noexcept {
  // Each that is woken wakes more in turn, so the caller pays for few.
  constexpr int most_at_once = 2;
  for (int woken = 0; woken < most_at_once; ++woken) {
    const std::optional<int> sleeper = idle_.claim_sleeper(searchers);
    if (!sleeper) return;
    table_[static_cast<std::size_t>(*sleeper)]->unpark();
  }
}

TAKT_SLOW_PATH void WorkerPool::wake_for(Priority priority, int searchers) noexcept {
  if (priority != Priority::background || has_free_permit()) wake(searchers);
}

// More would only keep each other, and the threads that have work, from the CPUs.
int WorkerPool::most_searchers() const noexcept {
  return runtime_->schedule().is_on() ? 1 : std::max(1, runtime_->usable_cpus() - 1);
}

// The count spares a wake-up, and holds the cap. If neither is in question, writing it would only
// take its line from every producer.
bool WorkerPool::counts_searchers() const noexcept {
  const IdleState::State state = idle();
  return state.awake() < state.target() || state.target() > most_searchers();
}

void WorkerPool::wake_for_frame() noexcept {
  if (!idle().wants_worker(most_searchers()) || runtime_->is_stopping()) return;
  if (runtime_->schedule().is_on()) return;  // the clock must have no say
  if (os::Clock::now() < runtime_->frames().ready_until()) wake(most_searchers());
}

void WorkerPool::look_again(Context& context) noexcept {
  full_fence();
  if (!idle().wants_worker()) return;
  if (StealRing::has_work(context.run_queues, Priority::normal) ||
      StealRing::has_work(context.run_queues, Priority::high) ||
      (has_free_permit() && StealRing::has_work(context.run_queues, Priority::background))) {
    wake(1);
  }
}

void WorkerPool::lend(Context& context, Blocked why) noexcept {
  if (!context.is_worker() || context.lendings++ != 0) return;
  const bool replaced = replace_blocked_worker();
  // What a wait needs may itself be background work. Other blocks keep their permit once nobody can
  // replace them, or background work could take every thread.
  context.had_permit = context.has_permit && (replaced || why == Blocked::in_takt);
  idle_.lend_place();
  context.had_permit ? return_permit(context) : look_again(context);
}

bool WorkerPool::replace_blocked_worker() noexcept {
  std::unique_lock lock{mutex_};
  ++blocked_;
  if (started_ - blocked_ >= count() || runtime_->is_closed()) return true;
  std::exception_ptr error;
  if (can_start_for(count())) {
    error = guarded([this] { start_thread(count()); });
    if (!error) return true;
  }
  if (std::exchange(warned_, true)) return false;
  lock.unlock();
  static_cast<void>(guarded([&] {
    runtime_->log(LogLevel::warning,
                  "a blocked worker has no standby thread to take its place: " +
                      (error ? describe(error)
                             : "the cap of " + std::to_string(max_standby_) +
                                   " standby threads (Config::max_standby) has been reached"));
  }));
  return false;
}

void WorkerPool::reclaim(Context& context) noexcept {
  if (!context.is_worker() || --context.lendings != 0) return;
  idle_.take_place();
  if (context.had_permit) {
    permits_taken_.fetch_add(1, seq_cst);  // past the limit, if need be: its task has started
    context.has_permit = true;
  }
  const std::lock_guard lock{mutex_};
  if (--blocked_ == 0) warned_ = false;
}

WorkerPool::Census WorkerPool::census() noexcept {
  const std::lock_guard lock{mutex_};
  return {.blocked = blocked_,
          .missing = std::max(0, count() - (started_ - blocked_)),
          .is_at_cap = !can_start_for(count())};
}

int WorkerPool::permit_limit() const noexcept {
  const IdleState::State state = idle();
  const int running = std::min(state.target(), state.awake() + state.asleep());
  return std::clamp(running - 1, 1, max_background_);
}

bool WorkerPool::has_free_permit() const noexcept {
  return permits_taken_.load(seq_cst) < permit_limit();
}

bool WorkerPool::take_permit(Context& context) noexcept {
  int taken = permits_taken_.load(seq_cst);
  do {
    if (taken >= permit_limit()) return false;
  } while (!permits_taken_.compare_exchange_weak(taken, taken + 1, seq_cst));
  context.has_permit = true;
  return true;
}

void WorkerPool::return_permit(Context& context) noexcept {
  context.has_permit = false;
  permits_taken_.fetch_sub(1, seq_cst);
  look_again(context);
}

void WorkerPool::join() noexcept {
  int started = 0;
  {
    const std::lock_guard lock{mutex_};  // after this, nobody starts another
    started = started_;
  }
  const std::span workers{table_.data(), static_cast<std::size_t>(started)};
  for (const auto& worker : workers) worker->unpark();
  for (const auto& worker : workers) worker->join();
}

}  // namespace takt::detail
