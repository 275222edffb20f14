#pragma once

#include <optional>

#include "takt/topology.hpp"

namespace takt::detail {

/// Like `Topology::detect`, but none if the environment has pointed hwloc at another machine.
std::optional<Topology> this_machine();

}  // namespace takt::detail
