#pragma once

#include <vector>

#include "takt/console.hpp"

namespace takt::detail {

/// The commands that every console starts with.
[[nodiscard]] std::vector<ConsoleCommand> core_commands(Scheduler& scheduler);

}  // namespace takt::detail
