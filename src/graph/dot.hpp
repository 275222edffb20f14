#pragma once

#include <string>

#include "graph/blueprint.hpp"

namespace takt::detail {

/// The graph in Graphviz's DOT language.
[[nodiscard]] std::string dot_of(const Blueprint& blueprint);

}  // namespace takt::detail
