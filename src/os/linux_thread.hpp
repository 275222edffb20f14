#pragma once

// The lowest part of the Linux back end: what the calling thread asks of the kernel directly.

#include <atomic>
#include <cstdint>

#include "os/os.hpp"

namespace takt::detail::os {

/// `wait_on`, without telling the spawner.
void futex_wait(const std::atomic<std::uint32_t>& word, std::uint32_t expected,
                Deadline deadline) noexcept;

/// The caller's scheduling policy, which may include `SCHED_RESET_ON_FORK`.
[[nodiscard]] int own_policy() noexcept;
[[nodiscard]] bool is_realtime(int policy) noexcept;

}  // namespace takt::detail::os
