#pragma once

#include "task/node.hpp"
#include "thread/context.hpp"

namespace takt::detail {

/// An event that ends as `task` of another scheduler does. It comes with one handle.
Node* make_bridge(Context& context, Node& task);

}  // namespace takt::detail
