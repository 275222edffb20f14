#pragma once

#include <system_error>

#include "takt/named_thread.hpp"

namespace takt::detail::os {

/// Everything by which Linux ranks a thread against others. A new thread copies its creator's.
struct Scheduling {
  int policy = 0;
  int realtime_priority = 0;
  int nice = 0;

  /// What a thread would begin with, if the calling thread created it now.
  [[nodiscard]] static Scheduling of_a_child() noexcept;

  /// Whether a thread that has this would need a privilege to change to `other`.
  [[nodiscard]] bool is_below(const Scheduling& other) const noexcept;
  /// Gives this to the calling thread, as far as the OS permits.
  void adopt() const noexcept;

  bool operator==(const Scheduling&) const = default;
};

/// `low` and `high` are steps from the present nice value of the calling thread.
[[nodiscard]] std::error_code change_own_priority(ThreadPriority priority) noexcept;

}  // namespace takt::detail::os
