#include "named/named_state.hpp"

#include <utility>

#include "base/errors.hpp"
#include "core/activation.hpp"
#include "core/runtime.hpp"
#include "core/sleep.hpp"
#include "os/realtime.hpp"

namespace takt::detail {
namespace {

void notify_waiters_of_queues(const NamedState& named) noexcept {
  for (const NamedQueue* queue : named.queues()) notify_any_waiters(queue->node());
}

}  // namespace

NamedState::NamedState(Runtime& runtime, NamedState* fallback)
    : runtime_(&runtime),
      consumer_(fallback != nullptr ? &fallback->consumer_ : nullptr),
      fallback_(fallback) {
  consumer_.set(Flag::closed);
}

void NamedState::open(NamedThreadOptions options) noexcept {
  options_ = std::move(options);
  asked_to_return_.store(false, seq_cst);
  {
    const std::lock_guard lock{crash_mutex_};
    crash_ = nullptr;
    consumer_.clear(Flag::crashed);
  }
  wake_hook_gate_.reopen();
  wake_hook_armed_.store(static_cast<bool>(options_.on_wake), seq_cst);
  consumer_.set(Flag::wake);
  consumer_.clear(Flag::closed);
}

// In this order: a node gives up its reference only once it is in the queue, and leaves the queue
// only for a thread that holds the consumer lock.
bool NamedState::is_unused() const noexcept {
  return !main().node().is_shared() && !local().node().is_shared() && !has_work() &&
         consumer_.holder() == nullptr;
}

bool NamedState::is_served() const noexcept {
  const Context* const server = consumer_.server();
  return server != nullptr && server->is_present();
}

void NamedState::prepare_for_attach() {
  if (runtime().is_realtime()) runtime().contexts().set_aside(spare_context_);
}

Context& NamedState::context_for_attach() { return runtime().contexts().mine_or(spare_context_); }

// It needs no lock against `dismiss`, which frees the place as its last step.
void NamedState::attach(Context& context) {
  if (context.is_worker()) raise("a worker cannot attach to " + describe());
  if (const NamedState* const own = context.identity.named.load(seq_cst)) {
    raise("cannot attach to " + describe() + ": the calling thread is already attached to " +
          own->describe());
  }
  Activation::publish_top_level(context);  // through which waiters see what holds its queues up
  if (!consumer_.attach(&context)) {
    raise("cannot attach to " + describe() + ": another thread is already attached to it");
  }
  if (ContextTable::home() == nullptr) this_thread.home = &context;
  context.identity.named.store(this, seq_cst);
  context.identity.index.store(info().index, seq_cst);
  if (runtime().is_realtime()) {
    ++os::realtime_roles;
    runtime().thread_registry().join_without_waiting(entry_, context);
    runtime().worker_priority().note_attachment();
  } else {
    runtime().thread_registry().join(entry_, context);
  }
  for_each_in_family([](NamedState& named) { notify_waiters_of_queues(named); });
}

void NamedState::dismiss(Context& context) noexcept {
  {
    const std::lock_guard lock{dismiss_mutex_};
    if (consumer_.attached() != &context) return;
    if (runtime().is_realtime()) {
      if (runtime().contexts().find() == &context && os::is_realtime_thread()) --os::realtime_roles;
      if (!is_closed()) static_cast<void>(guarded([this] { prepare_for_attach(); }));
    }
    runtime().thread_registry().leave(entry_);
    context.run_queues.set_cache_group(RunQueues::no_group);
    context.identity.index.store(no_index, seq_cst);
    context.identity.named.store(nullptr, seq_cst);
    consumer_.detach();
  }
  for_each_in_family([](NamedState& named) { named.recheck_work(); });
}

void NamedState::recheck_work() noexcept {
  notify_waiters_of_queues(*this);
  consumer_.set(Flag::wake);
  if (has_work() && consumer_.clear(Flag::wake)) wake_consumers();
}

TAKT_SLOW_PATH void NamedState::wake_consumers() noexcept {
  Context* const holder = consumer_.holder();
  Context* const server = consumer_.server();
  if (holder != nullptr && holder != server) wake_server(*holder);
  if (server != nullptr) wake_server(*server);

  NamedState* responsible = this;
  while (responsible->consumer_.attached() == nullptr && responsible->fallback_ != nullptr) {
    responsible = responsible->fallback_;
  }
  responsible->call_wake_hook();
}

void NamedState::arm_wake_hook() noexcept {
  if (!options_.on_wake) return;
  wake_hook_armed_.store(true, seq_cst);
  for_each_in_family([](NamedState& named) { named.consumer_.set(Flag::wake); });
  if (runtime().workers().count() == 0) runtime().request_pool_wake_up();
  full_fence();
}

void NamedState::call_wake_hook() noexcept {
  if (!wake_hook_armed_.load(seq_cst) || !wake_hook_armed_.exchange(false, seq_cst)) return;
  if (!wake_hook_gate_.enter()) return;
  if (options_.on_wake) options_.on_wake();  // the state may have passed to another meanwhile
  wake_hook_gate_.leave();
}

void NamedState::request_return() noexcept {
  asked_to_return_.store(true, seq_cst);
  if (Context* const server = consumer_.server()) wake_server(*server);
}

std::string NamedState::error() const {
  const std::lock_guard lock{crash_mutex_};
  return has_crashed() ? crash_text_ : std::string{};
}

std::exception_ptr NamedState::refusal() const noexcept {
  const std::lock_guard lock{crash_mutex_};
  return is_closed() && !has_crashed() ? nullptr : crash_;
}

bool NamedState::set_crashed(const std::exception_ptr& error, std::string text) noexcept {
  const std::lock_guard lock{crash_mutex_};
  if (has_crashed()) return false;
  crash_ = error;
  crash_text_ = std::move(text);
  consumer_.set(Flag::crashed);
  return true;
}

}  // namespace takt::detail
