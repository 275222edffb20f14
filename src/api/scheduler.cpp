#include "takt/scheduler.hpp"

#include <memory>
#include <utility>

#include "api/scheduler_impl.hpp"
#include "base/errors.hpp"
#include "core/runtime.hpp"
#include "takt/detail/thread_control.hpp"

namespace takt {

Scheduler::Scheduler() : Scheduler(Config{}) {}

// Once the delegate has returned, a throw runs the destructor, which ends the threads that started.
Scheduler::Scheduler(Config config)
    : Scheduler(&detail::SchedulerImpl::make(*this, std::move(config))) {
  detail::Shutdown::watch_creator_for_exit(*this);
  detail::Context& creator = impl_->context();
  detail::ContextTable::seat(creator, impl_->schedule().enrol());
  impl_->services().worker_pool->set_count(impl_->config().workers);
  impl_->thread_registry().await_expected();
}

Scheduler::Scheduler(detail::Runtime* runtime) noexcept
    : Executor(detail::SchedulerImpl::of(*runtime)), impl_(runtime) {}

Scheduler::~Scheduler() {
  // The child of a fork has no threads to join, and one of them may have held any lock.
  if (impl_->contexts().in_forked_child()) return;
  // From inside a task, as in `exit`, shutdown would wait for its own caller. Nothing is freed
  // then, since the other threads are not joined.
  if (detail::Shutdown& driver = detail::SchedulerImpl::of(*impl_).driver();
      detail::this_thread.is_exiting || driver.is_called_from_inside()) {
    if (!detail::this_thread.is_exiting) {
      impl_->log(LogLevel::warning,
                 "the scheduler was destroyed from inside one of its own tasks, so it starts no "
                 "more of them, and releases no waiter");
    }
    driver.halt();
    return;
  }
  shutdown();
  detail::SchedulerImpl::of(*impl_).release();
}

void Scheduler::set_workers(int count) {
  if (count < 0) detail::raise("set_workers was given a negative count, " + std::to_string(count));
  impl_->services().timers->change_workers(
      count, [&] { impl_->services().worker_pool->set_count(count); });
}

int Scheduler::workers() const noexcept { return impl_->workers().count(); }

void Scheduler::set_spin(Duration spin) noexcept { impl_->set_spin(spin); }

Duration Scheduler::spin() const noexcept { return impl_->spin(); }

std::size_t Scheduler::max_slots() const noexcept {
  return static_cast<std::size_t>(impl_->workers().max_count()) + 1;
}

std::optional<int> Scheduler::thread_index() const {
  const detail::Context* const context = impl_->contexts().find();
  const int index =
      context != nullptr ? context->identity.index.load(detail::seq_cst) : detail::no_index;
  return index != detail::no_index ? std::optional{index} : std::nullopt;
}

const char* Scheduler::intern(std::string_view name) {
  return detail::SchedulerImpl::of(*impl_).intern(name);
}

int Scheduler::thread_index_limit() const { return impl_->services().named_threads->index_limit(); }

std::vector<ThreadInfo> Scheduler::threads() const { return impl_->thread_registry().threads(); }

void Scheduler::shutdown(ShutdownOptions options) {
  detail::SchedulerImpl::of(*impl_).shut_down(options);
}

namespace detail {

void add_listener(Scheduler& scheduler, ThreadListener& listener) {
  Access::impl(scheduler).thread_registry().add(listener);
}

void remove_listener(Scheduler& scheduler, ThreadListener& listener) noexcept {
  Access::impl(scheduler).thread_registry().remove(listener);
}

void limit_running_workers(Scheduler& scheduler, std::optional<int> limit) {
  Access::impl(scheduler).workers().set_limit(limit);
}

void set_workers_apart(Scheduler& scheduler, bool apart) noexcept {
  Access::impl(scheduler).workers().set_apart(apart);
}

void set_cache_group(Scheduler& scheduler, int thread_index, std::optional<int> group) {
  Access::impl(scheduler).contexts().for_each([&](Context& context) {
    if (context.identity.index.load(seq_cst) != thread_index) return;
    context.run_queues.set_cache_group(group.value_or(RunQueues::no_group));
  });
}

void log(Scheduler& scheduler, LogLevel level, std::string_view text) {
  Access::impl(scheduler).log(level, text);
}

}  // namespace detail
}  // namespace takt
