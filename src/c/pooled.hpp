#pragma once

// Objects that C makes in every frame live in task memory, so a repeated frame allocates nothing.

#include <cstddef>
#include <new>
#include <utility>

#include "base/errors.hpp"
#include "core/runtime.hpp"
#include "takt/scheduler.hpp"
#include "task/node.hpp"
#include "thread/context_table.hpp"

namespace takt::c {

/// Makes `T(scheduler, arguments...)`. Like a task, its memory may outlive the scheduler.
template <class T, class... Arguments>
T* create_pooled(Scheduler& scheduler, Arguments&&... arguments) {
  detail::Heap& heap = detail::Access::impl(scheduler).context().heap;
  std::byte* const block = heap.allocate(sizeof(T), alignof(T));
  detail::OnExit undo{[&] { heap.free(block); }};
  T* const object = ::new (block) T(scheduler, std::forward<Arguments>(arguments)...);
  undo.dismiss();
  return object;
}

/// Ignores null.
template <class T>
void destroy_pooled(T* object) noexcept {
  if (object == nullptr) return;
  object->~T();
  detail::Context* const context = detail::this_thread.present;
  detail::Heap::free(context != nullptr ? &context->heap : nullptr,
                     reinterpret_cast<std::byte*>(object));
}

}  // namespace takt::c
