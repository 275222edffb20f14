#pragma once

// How the portable back end chooses a POSIX priority, apart from its calls so that it can be tested
// with any system's figures.

#include "takt/named_thread.hpp"

namespace takt::detail::os {

/// The priorities that a scheduling policy allows.
struct PriorityRange {
  int least = 0;
  int most = 0;

  bool operator==(const PriorityRange&) const = default;
};

/// The number for `priority` within `realtime` if it is `ThreadPriority::realtime`, and otherwise
/// within `ordinary`.
[[nodiscard]] constexpr int posix_priority(ThreadPriority priority, PriorityRange ordinary,
                                           PriorityRange realtime) noexcept {
  // macOS ranks the threads of all policies on one scale, with the default in its middle. Where
  // real-time threads have a scale of their own, its lowest step is above every ordinary thread.
  const bool is_one_scale = ordinary == realtime;
  const int middle = (ordinary.least + ordinary.most) / 2;
  switch (priority) {
    case ThreadPriority::low:
      return ordinary.least;
    case ThreadPriority::high:
      return is_one_scale ? (middle + ordinary.most) / 2 : ordinary.most;
    case ThreadPriority::realtime:
      return is_one_scale ? realtime.most : realtime.least;
    case ThreadPriority::normal:
      break;
  }
  return middle;
}

}  // namespace takt::detail::os
