// Real-time workers on the portable back end, which cannot ask for another thread's level.

#include "os/os.hpp"
#include "os/realtime.hpp"

namespace takt::detail::os {

std::error_code enter_realtime() noexcept { return set_thread_priority(ThreadPriority::realtime); }

void leave_realtime() noexcept {}

std::optional<int> realtime_level_of(std::uint64_t /*thread*/) noexcept { return {}; }

std::error_code set_realtime_level(int /*level*/) noexcept {
  return std::make_error_code(std::errc::not_supported);
}

}  // namespace takt::detail::os
