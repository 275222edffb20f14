#include "api/scheduler_impl.hpp"

#include <utility>

#include "core/entry_scope.hpp"
#include "dependency/submit.hpp"
#include "exec/execute.hpp"
#include "exec/posted_job.hpp"

namespace takt::detail {

SchedulerImpl::SchedulerImpl(Scheduler& scheduler, Config config)
    : Runtime(std::move(config), *this),
      Route(static_cast<Runtime&>(*this)),
      driver_(*this),
      timers_(*this, arena()),
      worker_pool_(*this),
      blocking_pool_(*this, workers().capacity() + 1),  // the timers' thread has the index before
      named_threads_(workers().capacity() + 1 + Runtime::config().max_blocking) {
  set_services({.scheduler = &scheduler,
                .events = &events_,
                .promises = &promises_,
                .timers = &timers_,
                .trimmer = &trimmer_,
                .worker_pool = &worker_pool_,
                .blocking_pool = &blocking_pool_,
                .named_threads = &named_threads_,
                .watchdog = &watchdog_});
}

SchedulerImpl& SchedulerImpl::make(Scheduler& scheduler, Config config) {
  const auto made = std::make_shared<SchedulerImpl>(scheduler, std::move(config));
  made->self_ = made;
  return *made;
}

void SchedulerImpl::release() noexcept {
  arena().gate().shut();
  const std::shared_ptr<SchedulerImpl> share = std::move(self_);
}

SchedulerImpl::~SchedulerImpl() {
  contexts().end_leases();
  contexts().for_each([this](Context& context) {
    for (Waiter* waiter = context.waiting.inbox.take(); waiter != nullptr;) {
      waiter->node->release(nullptr);
      free_pooled(nullptr, *std::exchange(waiter, waiter->next));
    }
    if (ActivationNode* const top_level = context.waiting.top_level.load(relaxed))
      top_level->release(nullptr);
    named_threads_.for_each([&context](NamedState& named) {
      for (NamedQueue* queue : named.queues()) queue->commands().shrink(context.heap);
    });
  });
}

const char* SchedulerImpl::intern(std::string_view name) {
  const std::lock_guard lock{names_mutex_};
  return names_.intern(name);
}

TAKT_WHOLE_PATH Node* SchedulerImpl::launch(Context& context, Job::Kind kind, Label label,
                                            const NodeList& after, Body body) {
  return launch_node(context, shutdown().admits(context, label.priority), nullptr, kind, label,
                     after, body);
}

TAKT_WHOLE_PATH void SchedulerImpl::post(Context& context, Label label, Body body) {
  if (is_stopping()) [[unlikely]] {
    return post_late(context, label, body);
  }
  PostedJob& job = PostedJob::make(context, label, body, nullptr);
  job.let_run(*body.type);
  offer(context, job);
}

TAKT_SLOW_PATH void SchedulerImpl::post_late(Context& context, Label label, Body body) {
  if (shutdown().admits(context, label.priority) == Admission::refused) return;
  PostedJob& job = PostedJob::make(context, label, body, nullptr);
  record_late(context, job);
  job.let_run(*body.type);
  offer(context, job);
}

void SchedulerImpl::context_added(Context& context) noexcept {
  trace_control().copy_flags_to(context);
}

void SchedulerImpl::thread_ending(Context& context) noexcept {
  if (NamedState* const named = context.identity.named.load(seq_cst)) named->dismiss(context);
}

void SchedulerImpl::call_wake_hooks() noexcept {
  named_threads_.for_each([](NamedState& named) { named.call_wake_hook(); });
}

bool SchedulerImpl::resolve_quiescence(Context& context) noexcept {
  return driver_.resolve_quiescence(context);
}

// Once the scheduler has closed, to run a job is to cancel it.
void SchedulerImpl::cancel_own_jobs(Context& context) noexcept {
  const EntryScope entry{context};
  for (const Priority priority : all_priorities) {
    while (Job* const job = context.run_queues.tasks(priority).steal()) run_job(context, *job);
  }
}

void SchedulerImpl::settle_for_exit() noexcept { driver_.settle_for_exit(); }

std::shared_ptr<Hooks> SchedulerImpl::keep_state() noexcept { return {self_, this}; }

std::string SchedulerImpl::explain_waits() { return services().scheduler->explain_waits(); }

}  // namespace takt::detail
