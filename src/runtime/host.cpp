#include "runtime/host.hpp"

#include <utility>
#include <vector>

#include "runtime/complete.hpp"
#include "runtime/errors.hpp"
#include "runtime/pass.hpp"
#include "runtime/presence.hpp"
#include "runtime/runtime.hpp"

namespace takt::detail {

Host::Host(Runtime& runtime, std::string_view name, int index, Host* fallback,
           NamedThreadOptions options)
    : ports_{{{runtime, *this}, {runtime, *this}}},
      duty_(fallback != nullptr ? &fallback->duty_ : nullptr),
      options_(std::move(options)),
      fallback_(fallback),
      wake_hook_armed_(static_cast<bool>(options_.on_wake)),
      thread_(*this) {
  entry_.info = {.name = std::string{name}, .role = ThreadRole::named, .index = index};
}

bool Host::is_served() const noexcept {
  const Context* const server = duty_.server();
  return server != nullptr && server->is_present();
}

void Host::attach(Context& context) {
  if (context.is_worker()) raise("a worker cannot attach to " + describe());
  if (const Host* const own = context.host.load(seq_cst)) {
    raise("cannot attach to " + describe() + ": the calling thread is already attached to " +
          own->describe());
  }
  const std::lock_guard lock{attach_mutex_};
  if (!duty_.attach(&context)) {
    raise("cannot attach to " + describe() + ": another thread is already attached to it");
  }
  if (Contexts::home() == nullptr) this_thread.home = &context;
  context.host.store(this, seq_cst);
  context.thread_index.store(info().index, seq_cst);
  runtime().roster().join(entry_, context);
}

void Host::dismiss(Context& context) noexcept {
  {
    const std::lock_guard lock{attach_mutex_};
    if (duty_.attached() != &context) return;
    runtime().roster().leave(entry_);
    context.lanes.set_cache_group(Lanes::no_group);
    context.thread_index.store(Context::none, seq_cst);
    context.host.store(nullptr, seq_cst);
    duty_.detach();
  }
  for_each_in_family([](Host& host) { host.rouse(); });
}

TAKT_SLOW_PATH void Host::heed_notices(Context& context) noexcept {
  if (refuses_work()) {
    purge(context);
  } else if (duty_.take_down(Notice::bell)) {
    ring();
  }
}

void Host::rouse() noexcept {
  duty_.put_up(Notice::bell);
  if (has_work() && duty_.take_down(Notice::bell)) ring();
}

void Host::ring() noexcept {
  Context* const holder = duty_.holder();
  Context* const server = duty_.server();
  if (holder != nullptr && holder != server) holder->wake();
  if (server != nullptr) server->wake();

  Host* responsible = this;
  while (responsible->duty_.attached() == nullptr && responsible->fallback_ != nullptr) {
    responsible = responsible->fallback_;
  }
  responsible->call_wake_hook();
}

void Host::arm_wake_hook() noexcept {
  if (!options_.on_wake) return;
  wake_hook_armed_.store(true, seq_cst);
  for_each_in_family([](Host& host) { host.duty_.put_up(Notice::bell); });
  if (runtime().workers().count() == 0) runtime().arm_pool_bell();
  full_fence();
}

void Host::call_wake_hook() noexcept {
  if (!wake_hook_armed_.load(seq_cst) || !wake_hook_armed_.exchange(false, seq_cst)) return;
  if (!wake_hook_gate_.enter()) return;
  options_.on_wake();
  wake_hook_gate_.leave();
}

void Host::request_return() noexcept {
  asked_to_return_.store(true, seq_cst);
  if (Context* const server = duty_.server()) server->wake();
}

std::string Host::error() const {
  const std::lock_guard lock{crash_mutex_};
  return has_crashed() ? crash_text_ : std::string{};
}

void Host::crash(Context& context, const std::exception_ptr& error, std::string text) noexcept {
  if (text.empty()) text = detail::describe(error);
  runtime().log(LogLevel::warning, describe() + " crashed: " + text);
  {
    const std::lock_guard lock{crash_mutex_};
    if (has_crashed()) return;
    crash_ = error;
    crash_text_ = std::move(text);
    duty_.put_up(Notice::crashed);
  }
  purge(context);
}

void Host::revive(Context& context) noexcept {
  if (!has_crashed()) return;
  purge(context);
  duty_.take_down(Notice::crashed);
}

void Host::close(Context& context) noexcept {
  duty_.put_up(Notice::closed);
  purge(context);
  if (Context* const server = duty_.server()) server->wake();  // ends `run`
}

void Host::retire(Context& context) noexcept {
  wake_hook_gate_.shut();
  close(context);
  if (Context* const attached = duty_.attached()) dismiss(*attached);
  runtime().hosts().unlink(*this);
  if (!duty_.take_baton(&context)) return;
  for (Port& port : ports_) port.queue().shrink(context.heap);
  static_cast<void>(duty_.return_baton(&context));  // closed, so its server has nothing to do
  purge(context);
}

void Host::refuse(Context& context, Node& node) noexcept {
  if (node.state().claim(Phase::pinned)) {
    std::unique_lock lock{crash_mutex_};
    std::exception_ptr error = is_closed() && !has_crashed() ? nullptr : crash_;
    lock.unlock();
    end_unstarted(context, node, std::move(error));
  }
  node.release(&context.heap);
}

// The thread with the baton may be stuck in a task for good. Posted commands can wait for it, as
// nobody waits for them; nodes are taken from under it.
void Host::purge(Context& context) noexcept {
  if (!has_work()) return;
  const Presence presence{context};
  Pass::discard(context, *this);
  std::vector<Node*> nodes;
  for (Port& port : ports_) {
    for (const Priority priority : {Priority::high, Priority::normal}) {
      port.queue().box(priority).remove_parcels([this] { return refuses_work(); },
                                                [&nodes](Node& node) { nodes.push_back(&node); });
    }
  }
  for (Node* node : nodes) refuse(context, *node);
}

}  // namespace takt::detail
