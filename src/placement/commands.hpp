#pragma once

#include "placement/control.hpp"
#include "takt/console.hpp"

namespace takt::detail {

void add_placement_commands(Console& console, PlacementControl& control);

}  // namespace takt::detail
