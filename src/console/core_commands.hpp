#pragma once

#include "takt/console.hpp"

namespace takt::detail {

/// The commands that every console starts with.
void add_core_commands(Console& console, Scheduler& scheduler);

}  // namespace takt::detail
