#pragma once

// The names of takt's own events, which are told from the user's by address.

#include <array>

namespace takt::detail {

inline constexpr std::array delay_name = std::to_array("delay");
inline constexpr std::array bridge_name = std::to_array("another scheduler's task");

}  // namespace takt::detail
