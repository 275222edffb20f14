#pragma once

// What the rest of the Linux back end tells the `ThreadSpawner` that started the calling thread.
// Each function does nothing on any other thread.

#include <atomic>
#include <cstdint>

namespace takt::detail::os {

/// Starts the spawner's proxy thread while the caller still has the priority that the proxy needs.
void prepare_to_lower_priority() noexcept;

/// For a real-time worker, which must take no lock and start no thread as it goes to sleep.
void decline_to_start_proxy() noexcept;

/// Says which futex the caller is about to sleep on, or with null that it has woken. Meanwhile the
/// spawner may wake the caller, to have it start the proxy thread inside this function.
void note_sleep_on(const std::atomic<std::uint32_t>* word) noexcept;

}  // namespace takt::detail::os
