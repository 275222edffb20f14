#include "core/stack.hpp"

#include <algorithm>
#include <cstddef>

#include "core/activation.hpp"
#include "core/runtime.hpp"

namespace takt::detail {
namespace {

// A task gets a quarter of the thread's stack, and no less than this.
constexpr std::size_t least_share = std::size_t{512} * 1024;

// On a fiber the bounds are unknown, so the nested tasks are counted instead.
constexpr int deepest_on_unknown_stack = 8;

// The address of a local would not do: AddressSanitizer keeps those on a stack of its own.
TAKT_FAST_PATH std::uintptr_t stack_pointer() noexcept {
#if defined(_MSC_VER)
  return reinterpret_cast<std::uintptr_t>(_AddressOfReturnAddress());
#else
  return reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0));
#endif
}

StackRoom room_on_unknown_stack(const Context& context) noexcept {
  int depth = 0;
  for (const Activation* at = context.activation; at != nullptr; at = at->below()) {
    if (++depth == deepest_on_unknown_stack) return StackRoom::exhausted;
  }
  return StackRoom::ample;
}

}  // namespace

StackRoom stack_room(const Context& context) noexcept {
  const os::StackBounds stack = context.waiting.stack;
  const std::size_t left = stack_pointer() - stack.lowest;
  if (left >= stack.size) return room_on_unknown_stack(context);

  const std::size_t chosen = context.runtime.config().stack_size;
  const std::size_t share = chosen != 0 ? std::min(least_share, chosen / 2) : least_share;
  if (left >= std::max(share, stack.size / 4)) return StackRoom::ample;
  return left >= std::min(share, stack.size / 2) ? StackRoom::tight : StackRoom::exhausted;
}

}  // namespace takt::detail
