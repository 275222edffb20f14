#pragma once

// How much of its stack a thread has left for the tasks that its waits run.

#include <cstdint>

#include "thread/context.hpp"

namespace takt::detail {

/// docs/guarantees.md states these shares.
enum class StackRoom : std::uint8_t {
  exhausted,  ///< Nothing more may run on this stack.
  tight,      ///< Enough for a task that no other thread could run.
  ample,      ///< Enough for any task.
};

/// For the calling thread, at the depth of the caller.
[[nodiscard]] StackRoom stack_room(const Context& context) noexcept;

}  // namespace takt::detail
