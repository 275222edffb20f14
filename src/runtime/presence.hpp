#pragma once

#include <optional>
#include <utility>

#include "runtime/context.hpp"
#include "runtime/contexts.hpp"

namespace takt::detail {

/// Held while a thread may run or end a scheduler's tasks. Shutdown waits for it.
class [[nodiscard]] Presence {
 public:
  explicit Presence(Context& context) noexcept
      : context_(&context), outer_(std::exchange(this_thread.present, &context)) {
    if (context.presence++ == 0) context.pulse.fetch_add(1, seq_cst);
  }
  ~Presence();
  Presence(const Presence&) = delete;
  Presence& operator=(const Presence&) = delete;

 private:
  Context* context_;
  Context* outer_;
};

/// A call that comes through a handle, and so may race with the end of the scheduler, or follow it.
/// If the scheduler is still there, this keeps it there.
class [[nodiscard]] Visit {
 public:
  explicit Visit(Node& node);
  ~Visit();
  Visit(const Visit&) = delete;
  Visit& operator=(const Visit&) = delete;

  /// Null if the scheduler has gone.
  [[nodiscard]] Context* context() const noexcept { return context_; }

 private:
  Gate* gate_ = nullptr;
  Context* context_ = nullptr;
  std::optional<Presence> presence_;
};

}  // namespace takt::detail
