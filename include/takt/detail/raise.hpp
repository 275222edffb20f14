#pragma once

#include <string>

#include "takt/detail/export.hpp"

namespace takt::detail {

/// Throws `Error`, or without exceptions prints `message` and aborts.
[[noreturn]] TAKT_API void raise(const std::string& message);

}  // namespace takt::detail
