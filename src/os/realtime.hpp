#pragma once

// What a real-time scheduler asks of the OS. See docs/realtime.md.

#include <cstdint>
#include <optional>
#include <system_error>

namespace takt::detail::os {

/// In how many real-time schedulers the calling thread is a worker, or attached to a named thread.
// NOLINTNEXTLINE(*-avoid-non-const-global-variables)
inline constinit thread_local int realtime_roles = 0;

/// It holds in calls to any scheduler, and whatever priority the OS has granted.
[[nodiscard]] inline bool is_realtime_thread() noexcept { return realtime_roles != 0; }

/// Puts the calling thread ahead of all ordinary threads. It keeps a real-time level that it has.
[[nodiscard]] std::error_code enter_realtime() noexcept;
/// Before a thread that has called `enter_realtime` ends.
void leave_realtime() noexcept;

/// The rank of one of the process's threads among real-time threads. None if it is an ordinary
/// thread, or the OS does not say.
[[nodiscard]] std::optional<int> realtime_level_of(std::uint64_t thread) noexcept;
/// For the calling thread, with a level that `realtime_level_of` has given.
[[nodiscard]] std::error_code set_realtime_level(int level) noexcept;

/// `fence_every_thread` interrupts real-time threads too. So each real-time scheduler adds 1 here
/// for as long as it lives, and no scheduler in the process relies on that call meanwhile.
void count_realtime_schedulers(int change) noexcept;
[[nodiscard]] bool has_realtime_scheduler() noexcept;

}  // namespace takt::detail::os
