#pragma once

#include <string>

#include "thread/context.hpp"

namespace takt::detail {

/// The name of the last role that a context's thread had, or else one like "thread 4711".
[[nodiscard]] std::string thread_name(const Context& context);

}  // namespace takt::detail
