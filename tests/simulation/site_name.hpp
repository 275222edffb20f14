#pragma once

#include <string>

#include "machine/memory.hpp"

namespace takt::simulation {

/// The function and line of takt's, or of a workload's, that `site` is in. It runs `addr2line`.
[[nodiscard]] std::string name_of(Site site);

}  // namespace takt::simulation
