#include "pool/worker_pool.hpp"

#include <algorithm>
#include <string>
#include <utility>

#include "base/errors.hpp"
#include "core/settings.hpp"
#include "dependency/stale_entries.hpp"
#include "exec/managed_thread.hpp"
#include "pool/worker.hpp"

namespace takt::detail {
namespace {

ThreadInfo info_for(int index, int count) {
  const bool is_worker = index < count;
  return {.name = (is_worker ? "takt-worker-" : "takt-standby-") + std::to_string(index),
          .role = is_worker ? ThreadRole::worker : ThreadRole::standby,
          .index = index};
}

}  // namespace

/// One worker, and the thread that runs it while it has one.
class WorkerPool::Slot final : public ManagedThread::Work {
 public:
  Slot(WorkerPool& pool, int index, int count)
      : thread(*pool.runtime_, info_for(index, count), *this),
        worker(thread.context()),
        pool_(&pool) {
    thread.context().worker.index = index;
    thread.context().run_queues.set_owned_by_worker();
    pool.workers_->enrol(thread.context());
  }
  ~Slot() = default;

  ManagedThread thread;
  Worker worker;
  // Under the pool's mutex.
  bool is_taken = false;
  std::uint64_t activity_seen = 0;

 private:
  void set_up() noexcept override { pool_->runtime_->worker_priority().apply(thread.context()); }
  void tear_down() noexcept override { pool_->runtime_->worker_priority().withdraw(); }

  void run() noexcept override {
    // Under a seed, the clock must have no say.
    const bool may_end =
        thread.role() == ThreadRole::standby && !pool_->runtime_->schedule().is_on();
    for (Verdict verdict = may_end ? Verdict::stays_a_while : Verdict::stays;
         verdict != Verdict::ends;) {
      const Worker::Exit exit = worker.run(verdict == Verdict::stays ? Worker::WhenIdle::sleeps
                                                                     : Worker::WhenIdle::times_out);
      if (exit == Worker::Exit::closed) return;
      verdict = exit == Worker::Exit::woken ? Verdict::stays_a_while : pool_->judge_idle(*this);
    }
    pool_->workers_->idle_state().lend_place();
    pool_->workers_->look_again(thread.context());
  }

  bool is_needed_again() noexcept override { return pool_->is_needed_again(*this); }

  WorkerPool* pool_;
};

WorkerPool::WorkerPool(Runtime& runtime) : runtime_(&runtime), workers_(&runtime.workers()) {}

WorkerPool::~WorkerPool() = default;

void WorkerPool::set_count(int count) {
  count = std::min(count, workers_->max_count());
  {
    const std::lock_guard lock{mutex_};
    while (unblocked() < count && can_start_for(count)) start_thread(count);
    workers_->set_count(count);
    rouse_surplus();
  }
  if (count == 0) runtime_->wake_pool_runners();
}

bool WorkerPool::can_start_for(int count) const noexcept {
  return taken_ < count + runtime_->config().max_standby && !runtime_->is_closed();
}

// The thread counts as awake from now, since the first thing that it does is to look for work.
void WorkerPool::start_thread(int count) {
  auto free = std::ranges::find_if(slots_, [](const auto& slot) { return !slot->is_taken; });
  if (free == slots_.end()) {
    staying_.reserve(slots_.capacity() + 1);
    slots_.push_back(std::make_unique<Slot>(*this, static_cast<int>(slots_.size()), count));
    free = slots_.end() - 1;
  }
  Slot& slot = **free;
  if (unjoined_ == &slot) std::exchange(unjoined_, nullptr)->thread.join();
  workers_->idle_state().take_place();
  OnExit undo{[&] {
    workers_->idle_state().lend_place();
    workers_->look_again(slot.thread.context());
  }};
  slot.thread.start();
  undo.dismiss();
  slot.is_taken = true;
  ++taken_;
  ++running_;
}

// The first standby thread is the one that takes lent cores. It stays for as long as the first
// worker has work, so that steady frames do not start it again and again.
WorkerPool::Verdict WorkerPool::judge_idle(Slot& slot) noexcept {
  const std::lock_guard lock{mutex_};
  if (unblocked() <= workers_->count()) {
    staying_.push_back(&slot);
    return Verdict::stays;
  }
  const std::uint64_t activity = slots_.front()->thread.context().trace.counters.tasks.value();
  if (unblocked() == workers_->count() + 1 &&
      std::exchange(slot.activity_seen, activity) != activity)
    return Verdict::stays_a_while;
  --running_;
  return Verdict::ends;
}

// While the thread ran the user's hooks, a worker may have blocked and found no slot free.
bool WorkerPool::is_needed_again(Slot& slot) noexcept {
  const std::lock_guard lock{mutex_};
  if (runtime_->is_closed()) return false;
  if (unblocked() < workers_->count()) {
    workers_->idle_state().take_place();
    ++running_;
    return true;
  }
  // Each thread that ends joins the one before, so at most one stack is left over.
  if (Slot* const earlier = std::exchange(unjoined_, &slot)) earlier->thread.join();
  slot.is_taken = false;
  --taken_;
  workers_->resume_calling_lenders();  // one of them may have found no slot free
  return false;
}

void WorkerPool::rouse_surplus() noexcept {
  for (int surplus = unblocked() - workers_->count(); surplus > 0 && !staying_.empty(); --surplus) {
    staying_.back()->worker.rouse();
    staying_.pop_back();
  }
}

WorkerPool::Health WorkerPool::begin_blocking(Context& context, Blocked why) noexcept {
  WorkerState& self = context.worker;
  if (!context.is_worker() || self.blocking_depth++ != 0) return Health::running;

  std::unique_lock lock{mutex_};
  ++blocked_;
  const auto is_short = [this] {
    return unblocked() < workers_->count() && !runtime_->is_closed();
  };
  std::exception_ptr refusal;
  if (is_short() && can_start_for(workers_->count()))
    refusal = guarded([this] { start_thread(workers_->count()); });
  const bool replaced = !is_short();
  const bool none_left = !replaced && blocked_ == taken_;
  const bool warns =
      !replaced && blocked_ != 0 && taken_ == running_ && !std::exchange(warned_, true);
  lock.unlock();
  if (warns) warn_of_no_standby(refusal);

  // What a wait needs may itself be background work. Other blocks keep their permit once nobody can
  // replace them, or background work could take every thread.
  self.had_permit = self.has_permit && (replaced || why == Blocked::in_takt);
  workers_->idle_state().lend_place();
  if (self.had_permit) {
    workers_->return_permit(context);
  } else {
    workers_->look_again(context, why == Blocked::in_takt ? WakeOn::this_cpu : WakeOn::any_cpu);
  }
  if (!none_left) return Health::running;
  return refusal || runtime_->config().max_standby == most_threads_of_a_kind ? Health::exhausted
                                                                             : Health::at_cap;
}

void WorkerPool::end_blocking(Context& context) noexcept {
  if (!context.is_worker() || --context.worker.blocking_depth != 0) return;
  workers_->idle_state().take_place();
  if (context.worker.had_permit) workers_->regain_permit(context);
  const std::lock_guard lock{mutex_};
  if (--blocked_ == 0) warned_ = false;
  rouse_surplus();
}

void WorkerPool::warn_of_no_standby(const std::exception_ptr& refusal) const noexcept {
  static_cast<void>(guarded([&] {
    runtime_->log(LogLevel::warning,
                  "a blocked worker has no standby thread to take its place: " +
                      (refusal ? describe(refusal)
                               : "the cap of " + std::to_string(runtime_->config().max_standby) +
                                     " standby threads (Config::max_standby) has been reached"));
  }));
}

// A real-time scheduler takes no loans, as they are kept under a mutex and may start a thread.
bool WorkerPool::can_replace(const Context& context) const noexcept {
  return runtime_->config().max_standby != 0 &&
         (context.is_worker() || (workers_->may_gain_from_loan() && !runtime_->is_realtime()));
}

void WorkerPool::lend_core(Context& lender) noexcept {
  if (!can_replace(lender)) return;
  // More loans than there are CPUs without a worker would only make threads compete.
  const int spare_cpus =
      runtime_->schedule().is_on() ? 1 : runtime_->usable_cpus() - workers_->count();
  workers_->add_loan(lender, std::max(1, spare_cpus));
  full_fence();
  if (!workers_->idle().has_free_place() || !has_live_frame_work(lender)) return;
  workers_->wake(1, WakeOn::this_cpu);
  if (!workers_->idle().lacks_thread()) return;

  const std::lock_guard lock{mutex_};
  const int count = workers_->count();
  if (unblocked() >= workers_->idle().target()) return;  // a thread is on its way
  if (!can_start_for(count) || guarded([&] { start_thread(count); }))
    workers_->stop_calling_lenders();
}

WorkerPool::Census WorkerPool::census() noexcept {
  const std::lock_guard lock{mutex_};
  return {.blocked = blocked_,
          .missing = std::max(0, workers_->count() - unblocked()),
          .is_at_cap = !can_start_for(workers_->count())};
}

void WorkerPool::join() noexcept {
  {
    const std::lock_guard lock{mutex_};  // after this, nobody starts or joins another
  }
  for (const auto& slot : slots_) slot->thread.context().parker.unpark();
  for (const auto& slot : slots_) slot->thread.join();
}

}  // namespace takt::detail
