#pragma once

#include "core/activation.hpp"
#include "named/named_state.hpp"
#include "thread/context.hpp"

namespace takt::detail {

/// Where a coroutine resumes that the calling thread suspends now; null means the pool. It is where
/// the running code belongs, which is not always the thread that a wait has run it on.
[[nodiscard]] inline OrderedQueue* queue_to_resume_on(Context& context) noexcept {
  if (context.activation == nullptr) {
    NamedState* const named = context.identity.named.load(seq_cst);
    return named != nullptr ? &named->main() : nullptr;
  }
  OrderedQueue* const queue = context.activation->queue();
  return queue != nullptr && queue->is_named() ? queue : nullptr;
}

}  // namespace takt::detail
