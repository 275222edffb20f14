#pragma once

#include <string>

#include "recorder/history.hpp"

namespace takt::detail {

/// In the JSON form of Chrome's trace event format.
[[nodiscard]] std::string trace_of(const History& history);

}  // namespace takt::detail
