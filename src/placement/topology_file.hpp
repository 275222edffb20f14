#pragma once

#include <string>
#include <string_view>

#include "takt/detail/console_arguments.hpp"

namespace takt::detail {

/// The text of a file of hwloc XML, in the form that hwloc's own small parser reads safely. A
/// refusal gives the reason alone, without the path.
Parsed<std::string> read_topology_file(const std::string& path);

/// Why hwloc of this version will not have loaded `xml`, as far as can be told.
std::string why_not_loaded(std::string_view xml, std::string_view hwloc_version);

}  // namespace takt::detail
