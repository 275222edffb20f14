#pragma once

#include <optional>
#include <utility>

#include "thread/context.hpp"
#include "thread/context_table.hpp"

namespace takt::detail {

/// Held while a thread may run or end a scheduler's tasks. Shutdown waits for it.
class [[nodiscard]] EntryScope {
 public:
  explicit EntryScope(Context& context) noexcept
      : context_(&context), outer_(std::exchange(this_thread.present, &context)) {
    if (context.entry++ == 0) context.entry_count.fetch_add(1, seq_cst);
  }
  ~EntryScope();
  EntryScope(const EntryScope&) = delete;
  EntryScope& operator=(const EntryScope&) = delete;

 private:
  Context* context_;
  Context* outer_;
};

/// A call that comes through a handle, and so may race with the end of the scheduler, or follow it.
/// If the scheduler is still there, this keeps it there.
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
