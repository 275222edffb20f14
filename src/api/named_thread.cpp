#include "takt/named_thread.hpp"

#include <memory>
#include <string>
#include <utility>

#include "api/named_thread_impl.hpp"
#include "api/scheduler_impl.hpp"
#include "base/errors.hpp"
#include "core/late_work.hpp"
#include "core/runtime.hpp"
#include "named/named_state.hpp"
#include "named/named_threads.hpp"
#include "named/pump.hpp"
#include "named/refusal.hpp"
#include "takt/detail/thread_control.hpp"
#include "takt/scheduler.hpp"
#include "wait/wait.hpp"

namespace takt {
namespace {

detail::NamedState& make_named(detail::Runtime& runtime, std::string_view name,
                               NamedThreadOptions options) {
  detail::Context& context = runtime.context();
  detail::NamedState* const fallback =
      options.fallback != nullptr ? &detail::Access::impl(*options.fallback) : nullptr;
  if (fallback != nullptr && &fallback->runtime() != &runtime) {
    detail::raise("the fallback of named thread \"" + std::string{name} +
                  "\" belongs to another scheduler");
  }
  detail::NamedThreads& all = *runtime.services().named_threads;
  all.chunk_reserve().refill(context.heap);
  if (runtime.is_realtime()) detail::SchedulerImpl::of(runtime).driver().watch_for_exit();
  std::string own_name{name};
  detail::NamedState* const spare = all.take_spare(fallback);
  detail::NamedState& named =
      spare != nullptr ? *spare
                       : all.adopt(std::make_unique<detail::NamedThreadImpl>(context, fallback));
  detail::NamedThreadImpl::of(named).thread.join();  // a spare's last thread may not be joined yet
  all.add(context, named, std::move(own_name), std::move(options));
  return named;
}

detail::StartedThread& thread_of(detail::NamedState& named) noexcept {
  return detail::NamedThreadImpl::of(named).thread;
}

void close_and_log(detail::Context& context, detail::NamedState& named) noexcept {
  const std::size_t count = detail::close(context, named);
  if (count == 0) return;
  static_cast<void>(detail::guarded([&] {
    context.runtime.log(LogLevel::warning, "destroying " + named.describe() + " cancelled " +
                                               std::to_string(count) + " of its queued tasks");
  }));
}

}  // namespace

PumpResult LocalQueue::pump(PumpOptions options) {
  const auto& route = static_cast<detail::NamedRoute&>(detail::Access::route<Executor>(*this));
  return detail::pump(route.named(), &route, options);
}

NamedThread::NamedThread(Scheduler& scheduler, std::string_view name, NamedThreadOptions options)
    : NamedThread(make_named(detail::Access::impl(scheduler), name, std::move(options))) {}

NamedThread::NamedThread(detail::NamedState& named) noexcept
    : Executor(detail::NamedThreadImpl::of(named).main_route),
      impl_(&named),
      local_(detail::NamedThreadImpl::of(named).local_route) {}

NamedThread::~NamedThread() {
  detail::Runtime& runtime = impl_->runtime();
  if (runtime.contexts().in_forked_child()) return;
  if (detail::this_thread.is_exiting) {
    runtime.hooks().settle_for_exit();
    return;
  }
  detail::Context& context = runtime.context();
  const bool is_own_thread = impl_->started() == &context;
  const auto finish = [this] { thread_of(*impl_).stop(detail::LateWork::last_sure_generation); };
  const std::exception_ptr error = is_own_thread ? nullptr : detail::guarded(finish);
  if (is_own_thread || detail::is_refusal(error)) {
    // The started thread's present task cannot end before this returns, so it cannot be joined.
    impl_->end_wake_hook();
    close_and_log(context, *impl_);
    if (thread_of(*impl_).leave_to_retire()) return;
  }
  thread_of(*impl_).join();  // without memory for the wait, what is queued is cancelled
  impl_->end_wake_hook();
  close_and_log(context, *impl_);
  runtime.services().named_threads->retire(context, *impl_);
}

void NamedThread::attach() {
  impl_->attach(impl_->context_for_attach());
  detail::SchedulerImpl::of(impl_->runtime()).driver().watch_for_exit();
}

void NamedThread::detach() {
  if (detail::this_thread.is_exiting) return;
  detail::Context& context = impl_->runtime().context();
  if (impl_->consumer().attached() != &context || impl_->started() == &context) {
    detail::raise("cannot detach from " + impl_->describe() +
                  ": the calling thread is not attached by attach()");
  }
  if (context.scheduling.serving != nullptr) {
    detail::raise("cannot detach from " + impl_->describe() + " from inside one of its tasks");
  }
  impl_->dismiss(context);
}

void NamedThread::start() { thread_of(*impl_).start(); }

void NamedThread::stop() {
  // In `exit` from a task, the thread may be the caller, or be waiting for it.
  if (detail::this_thread.is_exiting) return impl_->runtime().hooks().settle_for_exit();
  thread_of(*impl_).stop();
}

PumpResult NamedThread::pump(PumpOptions options) { return detail::pump(*impl_, nullptr, options); }

void NamedThread::run() { detail::run(*impl_); }

Status NamedThread::run_until(const Task<>& task) {
  detail::Context& server = detail::checked_server(*impl_, "run");
  detail::Node* const node = detail::node_of(task);
  return node != nullptr ? detail::wait_for_task(*node, {.serves_all_of = &server}) : Status::done;
}

void NamedThread::request_return() { impl_->request_return(); }

Task<> NamedThread::fence() {
  return launch({.name = "fence"}, [] {});
}

bool NamedThread::is_current() const {
  const detail::Context* const context = impl_->runtime().contexts().find();
  return context != nullptr &&
         (context->scheduling.serving == impl_ || impl_->consumer().attached() == context);
}

const std::string& NamedThread::name() const noexcept { return impl_->info().name; }

bool NamedThread::healthy() const noexcept { return !impl_->has_crashed(); }

std::string NamedThread::error() const { return impl_->error(); }

void NamedThread::fail(std::string_view reason) {
  std::string text{reason.empty() ? "marked as failed" : reason};
  const std::exception_ptr error = detail::make_error(text);
  detail::crash(impl_->runtime().context(), *impl_, error, std::move(text));
}

int detail::index_of(const NamedThread& thread) noexcept {
  return Access::impl(thread).info().index;
}

Scheduler& detail::scheduler_of(const NamedThread& thread) noexcept {
  return *Access::impl(thread).runtime().services().scheduler;
}

}  // namespace takt
