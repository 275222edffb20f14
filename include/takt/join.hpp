#pragma once

#include "takt/detail/push_macros.hpp"

#include <concepts>

#include "takt/detail/fork.hpp"
#include "takt/scheduler.hpp"

namespace takt {

/// Calls two or more callables, in parallel if workers are idle, and returns when all have.
///
/// The caller runs the first, and each of the others unless a worker has taken it, which an idle
/// one can at any moment. Meanwhile it runs only what they need, as `Task::wait` does. If some
/// throw, the others still run, and the exception of the earliest argument is rethrown.
void join(Scheduler& scheduler, std::invocable auto&& first, std::invocable auto&& second,
          std::invocable auto&&... rest) {
  detail::Runtime& runtime = detail::Access::impl(scheduler);
  if constexpr (sizeof...(rest) == 0) {
    auto&& last = detail::as_object(second);
    detail::join_two(runtime, first, last);
  } else {
    // NOLINTNEXTLINE(readability-suspicious-call-argument): each moves up one place
    const auto others = [&] { join(scheduler, second, rest...); };
    detail::join_two(runtime, first, others);
  }
}

}  // namespace takt

#include "takt/detail/pop_macros.hpp"
