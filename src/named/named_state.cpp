#include "named/named_state.hpp"

#include <utility>
#include <vector>

#include "base/errors.hpp"
#include "core/entry_scope.hpp"
#include "core/runtime.hpp"
#include "dependency/complete.hpp"
#include "named/drain.hpp"

namespace takt::detail {

NamedState::NamedState(Runtime& runtime, std::string_view name, int index, NamedState* fallback,
                       NamedThreadOptions options)
    : named_queues_{{{runtime, *this}, {runtime, *this}}},
      consumer_(fallback != nullptr ? &fallback->consumer_ : nullptr),
      options_(std::move(options)),
      fallback_(fallback),
      wake_hook_armed_(static_cast<bool>(options_.on_wake)),
      thread_(*this) {
  entry_.info = {.name = std::string{name}, .role = ThreadRole::named, .index = index};
}

bool NamedState::is_served() const noexcept {
  const Context* const server = consumer_.server();
  return server != nullptr && server->is_present();
}

void NamedState::attach(Context& context) {
  if (context.is_worker()) raise("a worker cannot attach to " + describe());
  if (const NamedState* const own = context.named.load(seq_cst)) {
    raise("cannot attach to " + describe() + ": the calling thread is already attached to " +
          own->describe());
  }
  const std::lock_guard lock{attach_mutex_};
  if (!consumer_.attach(&context)) {
    raise("cannot attach to " + describe() + ": another thread is already attached to it");
  }
  if (ContextTable::home() == nullptr) this_thread.home = &context;
  context.named.store(this, seq_cst);
  context.thread_index.store(info().index, seq_cst);
  runtime().thread_registry().join(entry_, context);
}

void NamedState::dismiss(Context& context) noexcept {
  {
    const std::lock_guard lock{attach_mutex_};
    if (consumer_.attached() != &context) return;
    runtime().thread_registry().leave(entry_);
    context.run_queues.set_cache_group(RunQueues::no_group);
    context.thread_index.store(Context::none, seq_cst);
    context.named.store(nullptr, seq_cst);
    consumer_.detach();
  }
  for_each_in_family([](NamedState& named) { named.recheck_work(); });
}

TAKT_SLOW_PATH void NamedState::handle_flags(Context& context) noexcept {
  if (refuses_work()) {
    purge(context);
  } else if (consumer_.clear(Flag::wake)) {
    ring();
  }
}

void NamedState::recheck_work() noexcept {
  consumer_.set(Flag::wake);
  if (has_work() && consumer_.clear(Flag::wake)) ring();
}

void NamedState::ring() noexcept {
  Context* const holder = consumer_.holder();
  Context* const server = consumer_.server();
  if (holder != nullptr && holder != server) holder->wake();
  if (server != nullptr) server->wake();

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
  options_.on_wake();
  wake_hook_gate_.leave();
}

void NamedState::request_return() noexcept {
  asked_to_return_.store(true, seq_cst);
  if (Context* const server = consumer_.server()) server->wake();
}

std::string NamedState::error() const {
  const std::lock_guard lock{crash_mutex_};
  return has_crashed() ? crash_text_ : std::string{};
}

void NamedState::crash(Context& context, const std::exception_ptr& error,
                       std::string text) noexcept {
  if (text.empty()) text = detail::describe(error);
  runtime().log(LogLevel::warning, describe() + " crashed: " + text);
  {
    const std::lock_guard lock{crash_mutex_};
    if (has_crashed()) return;
    crash_ = error;
    crash_text_ = std::move(text);
    consumer_.set(Flag::crashed);
  }
  purge(context);
}

void NamedState::revive(Context& context) noexcept {
  if (!has_crashed()) return;
  purge(context);
  consumer_.clear(Flag::crashed);
}

void NamedState::close(Context& context) noexcept {
  consumer_.set(Flag::closed);
  purge(context);
  if (Context* const server = consumer_.server()) server->wake();  // ends `run`
}

void NamedState::retire(Context& context) noexcept {
  wake_hook_gate_.shut();
  close(context);
  if (Context* const attached = consumer_.attached()) dismiss(*attached);
  runtime().named_threads().unlink(*this);
  if (!consumer_.try_lock(&context)) return;
  for (NamedQueue& named_queue : named_queues_) named_queue.queue().shrink(context.heap);
  static_cast<void>(consumer_.unlock(&context));  // closed, so its server has nothing to do
  purge(context);
}

void NamedState::refuse(Context& context, Node& node) noexcept {
  if (node.state().claim(Phase::in_queue)) {
    std::unique_lock lock{crash_mutex_};
    std::exception_ptr error = is_closed() && !has_crashed() ? nullptr : crash_;
    lock.unlock();
    end_unstarted(context, node, std::move(error));
  }
  node.release(&context.heap);
}

// The thread with the consumer lock may be stuck in a task for good. Posted commands can wait for
// it, as nobody waits for them; nodes are taken from under it.
void NamedState::purge(Context& context) noexcept {
  if (!has_work()) return;
  const EntryScope entry{context};
  Drain::discard(context, *this);
  std::vector<Node*> nodes;
  for (NamedQueue& named_queue : named_queues_) {
    for (const Priority priority : {Priority::high, Priority::normal}) {
      named_queue.queue().list(priority).remove_pointers(
          [this] { return refuses_work(); }, [&nodes](Node& node) { nodes.push_back(&node); });
    }
  }
  for (Node* node : nodes) refuse(context, *node);
}

}  // namespace takt::detail
