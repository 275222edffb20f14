#pragma once

#include <atomic>
#include <cstdint>
#include <span>

namespace takt::detail::os {

/// Like `usable_cpus`, but the masks of the threads with these ids count too. 0 is no thread.
[[nodiscard]] int usable_cpus_with(std::span<const std::atomic<std::uint64_t>> threads) noexcept;

}  // namespace takt::detail::os
