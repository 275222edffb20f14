#include "takt/named_thread.hpp"

#include <utility>

#include "base/errors.hpp"
#include "core/runtime.hpp"
#include "named/named_state.hpp"
#include "named/pump.hpp"
#include "takt/detail/thread_control.hpp"
#include "takt/scheduler.hpp"

namespace takt {

PumpResult LocalQueue::pump(PumpOptions options) {
  const auto& named_queue =
      static_cast<detail::NamedQueue&>(detail::Access::route<Executor>(*this));
  return detail::pump(named_queue.named(), &named_queue, options);
}

NamedThread::NamedThread(Scheduler& scheduler, std::string_view name, NamedThreadOptions options)
    : NamedThread(detail::Access::impl(scheduler).named_threads().add(name, std::move(options))) {}

NamedThread::NamedThread(detail::NamedState& named) noexcept
    : Executor(named.main()), impl_(&named), local_(named.local()) {}

NamedThread::~NamedThread() {
  detail::Runtime& runtime = impl_->runtime();
  if (runtime.contexts().in_forked_child()) return;
  detail::Context& context = runtime.context();
  if (const std::exception_ptr error = detail::guarded([this] { stop(); })) {
    if (impl_->thread().is_current(context)) detail::rethrow_if(error);
    impl_->thread().join();  // without memory for the wait, what is queued is cancelled
  }
  impl_->retire(context);
}

void NamedThread::attach() { impl_->attach(impl_->runtime().context()); }

void NamedThread::detach() {
  detail::Context& context = impl_->runtime().context();
  if (impl_->consumer().attached() != &context || impl_->thread().is_current(context)) {
    detail::raise("cannot detach from " + impl_->describe() +
                  ": the calling thread is not attached by attach()");
  }
  if (context.serving != nullptr) {
    detail::raise("cannot detach from " + impl_->describe() + " from inside one of its tasks");
  }
  impl_->dismiss(context);
}

void NamedThread::start() { impl_->thread().start(); }

void NamedThread::stop() { impl_->thread().stop(); }

PumpResult NamedThread::pump(PumpOptions options) { return detail::pump(*impl_, nullptr, options); }

void NamedThread::run() { detail::run(*impl_); }

void NamedThread::request_return() { impl_->request_return(); }

Task<> NamedThread::fence() {
  return launch({.name = "fence"}, [] {});
}

bool NamedThread::is_current() const {
  const detail::Context* const context = impl_->runtime().contexts().find();
  return context != nullptr &&
         (context->serving == impl_ || impl_->consumer().attached() == context);
}

const std::string& NamedThread::name() const noexcept { return impl_->info().name; }

bool NamedThread::healthy() const noexcept { return !impl_->has_crashed(); }

std::string NamedThread::error() const { return impl_->error(); }

void NamedThread::fail(std::string_view reason) {
  std::string text{reason.empty() ? "marked as failed" : reason};
  const std::exception_ptr error = detail::make_error(text);
  impl_->crash(impl_->runtime().context(), error, std::move(text));
}

int detail::index_of(const NamedThread& thread) noexcept {
  return Access::impl(thread).info().index;
}

Scheduler& detail::scheduler_of(const NamedThread& thread) noexcept {
  return Access::impl(thread).runtime().scheduler();
}

}  // namespace takt
