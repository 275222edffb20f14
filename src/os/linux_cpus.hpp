#pragma once

#include <sched.h>

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <span>

namespace takt::detail::os {

/// The kernel refuses a buffer that is smaller than its own mask. It can be built for at most this
/// many CPUs.
inline constexpr std::size_t most_cpus = 8192;

using CpuMask = std::array<cpu_set_t, most_cpus / CPU_SETSIZE>;

/// Like `usable_cpus`, but the masks of the threads with these ids count too. 0 is no thread.
[[nodiscard]] int usable_cpus_with(std::span<const std::atomic<std::uint64_t>> threads) noexcept;

}  // namespace takt::detail::os
