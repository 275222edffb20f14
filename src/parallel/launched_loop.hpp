#pragma once

#include <cstddef>

#include "takt/chunk.hpp"
#include "takt/detail/core.hpp"
#include "thread/context.hpp"

namespace takt::detail {

using CallChunk = void (*)(std::byte* storage, Chunk);

/// The node behind `launch_for`, with one handle, and not yet submitted.
Node& make_loop_node(Context& context, const LoopOptions& options, Site site, const NodeList& after,
                     std::size_t count, Body body, CallChunk call);

}  // namespace takt::detail
