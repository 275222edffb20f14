#include "exec/managed_thread.hpp"

#include <utility>

#include "base/errors.hpp"
#include "core/entry_scope.hpp"
#include "core/runtime.hpp"

namespace takt::detail {

ManagedThread::ManagedThread(Runtime& runtime, ThreadInfo info, Work& work)
    : context_(&runtime.contexts().reserve()), work_(&work) {
  entry_.info = std::move(info);
}

void ManagedThread::start() {
  Runtime& runtime = context_->runtime;
  const bool takes_turns = role() == ThreadRole::worker || role() == ThreadRole::standby;
  participant_ = takes_turns ? runtime.schedule().enrol() : nullptr;
  runtime.thread_registry().expect();
  is_running_.store(true, seq_cst);
  OnExit undo{[&] {
    is_running_.store(false, seq_cst);
    runtime.thread_registry().stop_expecting();
    runtime.schedule().leave(participant_);
  }};
  if (const std::error_code error =
          runtime.thread_spawner().start(thread_, runtime.config().stack_size, [this] { main(); }))
    raise("cannot start thread " + entry_.info.name + ": " + error.message());
  undo.dismiss();
}

void ManagedThread::join() noexcept {
  if (const Context* const caller = context_->runtime.contexts().find()) {
    caller->yield_until([this] { return !is_running_.load(seq_cst); });
  }
  thread_.join();
}

void ManagedThread::main() noexcept {
  Runtime& runtime = context_->runtime;
  const Config& config = runtime.config();
  runtime.schedule().await(participant_);
  ContextTable::seat(*context_, participant_);
  runtime.prepare_thread(entry_.info);
  runtime.contexts().bind(*context_);
  this_thread.home = context_;
  context_->identity.index.store(entry_.info.index, seq_cst);
  work_->set_up();
  bool is_expected = true;
  do {
    {
      const EntryScope entry{*context_};
      runtime.thread_registry().join(entry_, *context_);
      if (std::exchange(is_expected, false)) runtime.thread_registry().stop_expecting();
      if (config.on_thread_start) config.on_thread_start(entry_.info);
      work_->run();
    }
    if (config.on_thread_end) config.on_thread_end(entry_.info);
    runtime.thread_registry().leave(entry_);
  } while (work_->is_needed_again());
  work_->tear_down();
  is_running_.store(false, seq_cst);
  ContextTable::retire(*context_);
}

}  // namespace takt::detail
