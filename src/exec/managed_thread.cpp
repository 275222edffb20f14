#include "exec/managed_thread.hpp"

#include <utility>

#include "base/errors.hpp"
#include "core/entry_scope.hpp"
#include "core/runtime.hpp"

namespace takt::detail {

ManagedThread::ManagedThread(Runtime& runtime) : context_(&runtime.contexts().reserve()) {}

void ManagedThread::start(ThreadInfo info, std::function<void()> loop) {
  Runtime& runtime = context_->runtime;
  entry_.info = std::move(info);
  participant_ = entry_.info.role != ThreadRole::timer ? runtime.schedule().enrol() : nullptr;
  runtime.thread_registry().expect();
  is_running_.store(true, seq_cst);
  OnExit undo{[&] {
    is_running_.store(false, seq_cst);
    runtime.thread_registry().stop_expecting();
    runtime.schedule().leave(participant_);
  }};
  if (const std::error_code error = thread_.start(runtime.config().stack_size,
                                                  [this, own = std::move(loop)] { main(own); })) {
    raise("cannot start thread " + entry_.info.name + ": " + error.message());
  }
  undo.dismiss();
}

void ManagedThread::join() noexcept {
  if (Context* const caller = context_->runtime.contexts().find()) {
    caller->yield_until([this] { return !is_running_.load(seq_cst); });
  }
  thread_.join();
}

void ManagedThread::main(const std::function<void()>& loop) noexcept {
  Runtime& runtime = context_->runtime;
  const Config& config = runtime.config();
  runtime.schedule().await(participant_);
  runtime.schedule().seat(participant_, *context_);
  runtime.prepare_thread(entry_.info);
  runtime.contexts().bind(*context_);
  this_thread.home = context_;
  context_->thread_index.store(entry_.info.index, seq_cst);
  {
    const EntryScope entry{*context_};
    runtime.thread_registry().join(entry_, *context_);
    runtime.thread_registry().stop_expecting();
    if (config.on_thread_start) config.on_thread_start(entry_.info);
    loop();
  }
  if (config.on_thread_end) config.on_thread_end(entry_.info);
  runtime.thread_registry().leave(entry_);
  is_running_.store(false, seq_cst);
  ContextTable::retire(*context_);
}

}  // namespace takt::detail
