#pragma once

#include "takt/config.hpp"

namespace takt::detail {

/// The limit on workers, and on standby threads. Together they fit the counts of `IdleState`.
inline constexpr int most_threads_of_a_kind = 4096;

/// Fills in each default that depends on the machine.
/// @throws Error if a setting is out of range.
[[nodiscard]] Config checked(Config config);

}  // namespace takt::detail
