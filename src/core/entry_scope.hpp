#pragma once

#include <concepts>
#include <optional>
#include <utility>

#include "thread/context.hpp"
#include "thread/context_table.hpp"

namespace takt::detail {

/// Held while a thread may run or end a scheduler's tasks. Shutdown waits for it.
class [[nodiscard]] EntryScope {
 public:
  explicit EntryScope(Context& context) noexcept
      : context_(&context), outer_(std::exchange(this_thread.entry, this)) {
    this_thread.present = &context;
    if (context.shutdown.entry_depth++ == 0) context.shutdown.entry_count.fetch_add(1, seq_cst);
  }
  ~EntryScope();
  EntryScope(const EntryScope&) = delete;
  EntryScope& operator=(const EntryScope&) = delete;

  /// Calls `visit` on the calling thread's context in each scheduler that it is inside, perhaps
  /// more than once.
  static void for_each(std::invocable<Context&> auto visit) {
    for (const EntryScope* at = this_thread.entry; at != nullptr; at = at->outer_) {
      if (at->outer_ == nullptr || at->outer_->context_ != at->context_) visit(*at->context_);
    }
  }

 private:
  Context* context_;
  const EntryScope* outer_;
};

/// For a call through a `Task` or `Event`, which may race with the scheduler's destruction or come
/// after it. If the scheduler still exists, it is not destroyed while this scope lasts.
class [[nodiscard]] HandleScope {
 public:
  explicit HandleScope(Node& node);
  ~HandleScope();
  HandleScope(const HandleScope&) = delete;
  HandleScope& operator=(const HandleScope&) = delete;

  /// Null if the scheduler has gone.
  [[nodiscard]] Context* context() const noexcept { return context_; }

 private:
  Gate* gate_ = nullptr;
  Context* context_ = nullptr;
  std::optional<EntryScope> entry_;
};

}  // namespace takt::detail
