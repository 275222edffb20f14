#pragma once

#include <vector>

#include "takt/console.hpp"

namespace takt::detail {

/// The commands that say what a scheduler has done, and what it is waiting for.
[[nodiscard]] std::vector<ConsoleCommand> inspect_commands(Scheduler& scheduler);

}  // namespace takt::detail
