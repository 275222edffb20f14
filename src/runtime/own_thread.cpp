#include "runtime/own_thread.hpp"

#include <utility>

#include "runtime/errors.hpp"
#include "runtime/presence.hpp"
#include "runtime/runtime.hpp"

namespace takt::detail {

OwnThread::OwnThread(Runtime& runtime) : context_(&runtime.contexts().reserve()) {}

void OwnThread::start(ThreadInfo info, std::function<void()> loop) {
  Runtime& runtime = context_->runtime;
  entry_.info = std::move(info);
  player_ = entry_.info.role != ThreadRole::timer ? runtime.turns().enrol() : nullptr;
  runtime.roster().expect();
  is_running_.store(true, seq_cst);
  OnExit undo{[&] {
    is_running_.store(false, seq_cst);
    runtime.roster().stop_expecting();
    runtime.turns().leave(player_);
  }};
  if (const std::error_code error = thread_.start(runtime.config().stack_size,
                                                  [this, own = std::move(loop)] { main(own); })) {
    raise("cannot start thread " + entry_.info.name + ": " + error.message());
  }
  undo.dismiss();
}

void OwnThread::join() noexcept {
  if (Context* const caller = context_->runtime.contexts().find()) {
    caller->pass_turns_until([this] { return !is_running_.load(seq_cst); });
  }
  thread_.join();
}

void OwnThread::main(const std::function<void()>& loop) noexcept {
  Runtime& runtime = context_->runtime;
  const Config& config = runtime.config();
  runtime.turns().await(player_);
  runtime.turns().seat(player_, *context_);
  runtime.prepare_thread(entry_.info);
  runtime.contexts().bind(*context_);
  this_thread.home = context_;
  context_->thread_index.store(entry_.info.index, seq_cst);
  {
    const Presence presence{*context_};
    runtime.roster().join(entry_, *context_);
    runtime.roster().stop_expecting();
    if (config.on_thread_start) config.on_thread_start(entry_.info);
    loop();
  }
  if (config.on_thread_end) config.on_thread_end(entry_.info);
  runtime.roster().leave(entry_);
  is_running_.store(false, seq_cst);
  Contexts::retire(*context_);
}

}  // namespace takt::detail
