#pragma once

// A task that blocks where its scheduler cannot see tells the threads that wait for it, since any
// of their other work may be what releases it.

#include "base/errors.hpp"
#include "core/activation.hpp"
#include "core/entry_scope.hpp"

namespace takt::detail {

/// For the calling thread's innermost task in each scheduler but `except`.
inline void begin_blocking(const Runtime* except = nullptr) noexcept {
  EntryScope::for_each([except](Context& context) {
    if (&context.runtime == except || context.activation == nullptr) return;
    static_cast<void>(guarded([&] {
      ActivationNode& task = Activation::publish(context);
      task.begin_blocking();
      notify_any_waiters(task);
    }));
  });
}

inline void end_blocking(const Runtime* except = nullptr) noexcept {
  EntryScope::for_each([except](Context& context) {
    if (&context.runtime == except || context.activation == nullptr) return;
    if (ActivationNode* const task = Activation::published(context)) task->end_blocking();
  });
}

}  // namespace takt::detail
