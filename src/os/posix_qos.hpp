#pragma once

// Quality-of-service classes. macOS ranks ordinary threads by them, and chooses between fast and
// efficient cores. On other systems no thread has one.

#include "takt/thread_info.hpp"

namespace takt::detail::os {

/// A class, and a rank within it. By default it is no class.
struct Qos {
  unsigned service_class = 0;
  int relative_priority = 0;
};

/// No class if the calling thread has been given a POSIX policy or priority.
[[nodiscard]] Qos own_qos() noexcept;
/// Only `low` and `high` have a class.
[[nodiscard]] Qos qos_for(ThreadPriority priority) noexcept;
/// Puts the calling thread in that class. Returns false if `qos` is no class, or the thread has
/// ever been given a POSIX policy or priority.
bool adopt_qos(Qos qos) noexcept;

}  // namespace takt::detail::os
