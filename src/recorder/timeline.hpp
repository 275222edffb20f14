#pragma once

#include <string>

#include "recorder/history.hpp"

namespace takt::detail {

/// An SVG picture of `frame`, or if that is null, of the whole history.
[[nodiscard]] std::string timeline_of(const History& history, const History::Slice* frame);

}  // namespace takt::detail
