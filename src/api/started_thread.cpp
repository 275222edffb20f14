#include "api/started_thread.hpp"

#include <condition_variable>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/errors.hpp"
#include "core/activation.hpp"
#include "core/entry_scope.hpp"
#include "core/runtime.hpp"
#include "core/sleep.hpp"
#include "dependency/events.hpp"
#include "dependency/submit.hpp"
#include "named/named_state.hpp"
#include "named/named_threads.hpp"
#include "named/pump.hpp"
#include "named/refusal.hpp"
#include "pool/worker_pool.hpp"
#include "takt/event.hpp"

namespace takt::detail {
namespace {

// Unlike a user's task, it is taken on even while shutdown drains.
Task<> launch_fence(Context& context, NamedQueue& named_queue) {
  const auto nothing = [] {};
  return Access::adopt<Task<>>(launch_node(context, Admission::accepted, &named_queue,
                                           Job::Kind::task, Label{"stop"}, {},
                                           body_of<void>(nothing)));
}

}  // namespace

/// One life of the thread.
struct StartedThread::Run {
  explicit Run(Scheduler& scheduler) : ended(scheduler, {.name = "the end of a named thread"}) {}

  /// After `must_end`: the thread may never reach the fences that other callers of `stop` wait for.
  void cancel_fences() {
    std::unique_lock lock{mutex};
    const std::vector<Task<>> taken = std::exchange(fences, {});
    lock.unlock();
    for (const Task<>& fence : taken) fence.cancel();
  }

  Event ended;
  Participant* participant = nullptr;
  Atomic<bool> must_end{false};
  Atomic<bool> has_returned{false};
  // Set by the thread as it ends, and by `leave_to_retire`. The second of them retires the state.
  Atomic<bool> has_one_owner_left{false};

  std::mutex mutex;  // guards these four
  std::condition_variable begun;
  bool has_begun = false;
  std::exception_ptr error;
  std::vector<Task<>> fences;  // of everybody who is stopping it

  std::mutex thread_mutex;
  os::Thread thread;
};

void StartedThread::start() {
  Runtime& runtime = named_->runtime();
  Context& caller = runtime.context();
  if (const auto last = present_run();
      last && (named_->has_crashed() || last->must_end.load(seq_cst)))
    stop();

  const auto run = std::make_shared<Run>(*runtime.services().scheduler);
  {
    const std::lock_guard lock{mutex_};
    if (runtime.is_stopping()) raise("cannot start " + named_->describe() + " after shutdown");
    if (run_ != nullptr) raise(named_->describe() + " is already started");
    if (named_->consumer().attached() != nullptr) {
      raise("cannot start " + named_->describe() + ": a thread is already attached to it");
    }
    const std::lock_guard thread_lock{run->thread_mutex};
    run->participant = runtime.schedule().enrol();
    runtime.thread_registry().expect();
    OnExit undo{[&] {
      runtime.thread_registry().stop_expecting();
      runtime.schedule().leave(run->participant);
    }};
    if (const std::error_code error = runtime.thread_spawner().start(
            run->thread, runtime.config().stack_size, [this, own = run.get()] {
              main(*own);
              own->has_returned.store(true, seq_cst);
            })) {
      raise("cannot start " + named_->describe() + ": " + error.message());
    }
    undo.dismiss();
    run_ = run;
  }

  // This blocks outside takt. In a wait, a caller that is the fallback could run the commands that
  // are queued for the new thread.
  const BlockedWorker blocked{Blocked::outside_takt};
  caller.yield_until([&run] {
    const std::lock_guard lock{run->mutex};
    return run->has_begun;
  });
  std::unique_lock lock{run->mutex};
  run->begun.wait(lock, [&run] { return run->has_begun; });
  lock.unlock();
  runtime.shutdown().note_idle(caller);
  if (!run->error) return;
  join(run);
  rethrow_if(run->error);
}

// Not noexcept: with `catch_exceptions` off, a throw must find no handler, or the stack unwinds.
void StartedThread::main(Run& run) {
  Runtime& runtime = named_->runtime();
  runtime.schedule().await(run.participant);
  runtime.prepare_thread(named_->info());
  Context* context = nullptr;
  std::optional<EntryScope> entry;
  std::exception_ptr error = guarded([&] {
    const OnExit joined{[&runtime] { runtime.thread_registry().stop_expecting(); }};
    Context& own = runtime.contexts().find_or_lease(&named_->info());
    // From here on, the end of the thread takes the participant out of the seeded schedule.
    ContextTable::seat(own, std::exchange(run.participant, nullptr));
    entry.emplace(own);
    revive(own, *named_);
    named_->attach(own);
    Payload<Events::Entry>::of(*node_of(run.ended))
        .set_ended_by(Activation::publish_top_level(own));
    context = &own;
  });
  if (context != nullptr) error = guarded([&] { set_up(*context); });
  const bool failed = static_cast<bool>(error);
  {
    const std::lock_guard lock{run.mutex};
    run.error = std::move(error);
    run.has_begun = true;
    run.begun.notify_all();
  }
  if (context == nullptr) return runtime.schedule().leave(run.participant);

  if (!failed) serve_until(*context, *named_, [&run] { return run.must_end.load(seq_cst); });
  if (runtime.config().on_thread_end) runtime.config().on_thread_end(named_->info());
  named_->set_started(nullptr);
  named_->dismiss(*context);
  if (run.has_one_owner_left.exchange(true, seq_cst))
    runtime.services().named_threads->retire(*context, *named_);
  run.ended.trigger();
}

void StartedThread::set_up(Context& context) {
  const Runtime& runtime = named_->runtime();
  const NamedThreadOptions& options = named_->options();
  named_->set_started(&context);
  if (options.os_priority != ThreadPriority::normal) {
    if (const std::error_code error = os::set_thread_priority(options.os_priority)) {
      runtime.log(LogLevel::warning, "the OS refused the priority asked for " + named_->describe() +
                                         ": " + error.message());
    }
  }
  if (runtime.config().on_thread_start) runtime.config().on_thread_start(named_->info());
  if (options.on_start) options.on_start();
}

void StartedThread::stop(std::uint32_t later_generations) {
  const std::shared_ptr<Run> run = present_run();
  if (run == nullptr) return;
  Context& caller = named_->runtime().context();
  if (named_->started() == &caller)
    raise("cannot stop " + named_->describe() + " from itself: it would wait for its own end");
  for (std::uint32_t round = 0; round <= later_generations && !run->must_end.load(seq_cst);
       ++round) {
    const Task<> main = launch_fence(caller, named_->main());
    const Task<> local = launch_fence(caller, named_->local());
    std::unique_lock lock{run->mutex};
    run->fences.insert(run->fences.end(), {main, local});
    lock.unlock();
    if (!run->must_end.load(seq_cst)) {
      main.wait();
      local.wait();
    }
  }
  ask_to_end(*run);
  run->cancel_fences();
  run->ended.wait();  // its last task may need the caller's queues
  join(run);
}

bool StartedThread::leave_to_retire() noexcept {
  const std::shared_ptr<Run> run = present_run();
  return run != nullptr && !run->has_one_owner_left.exchange(true, seq_cst);
}

void StartedThread::join() noexcept {
  if (const std::shared_ptr<Run> run = present_run()) join(run);
}

void StartedThread::join(const std::shared_ptr<Run>& run) noexcept {
  ask_to_end(*run);
  if (Context* const caller = named_->runtime().contexts().find()) {
    caller->yield_until([&run] { return run->has_returned.load(seq_cst); });
  }
  {
    const std::lock_guard lock{run->thread_mutex};
    run->thread.join();
  }
  const std::lock_guard lock{mutex_};
  if (run_ == run) run_ = nullptr;
}

void StartedThread::ask_to_end(Run& run) noexcept {
  run.must_end.store(true, seq_cst);
  if (Context* const context = named_->started()) wake_server(*context);
}

std::shared_ptr<StartedThread::Run> StartedThread::present_run() {
  const std::lock_guard lock{mutex_};
  return run_;
}

}  // namespace takt::detail
