#pragma once

#include "takt/console.hpp"

namespace takt::detail {

/// Adds the commands that say what a scheduler has done, and what it is waiting for.
void add_inspect_commands(Console& console, Scheduler& scheduler);

}  // namespace takt::detail
