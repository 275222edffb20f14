#pragma once

#include <cstddef>
#include <cstdint>

#include "takt/chunk.hpp"
#include "takt/detail/core.hpp"
#include "thread/context.hpp"

namespace takt::detail {

using CallChunk = void (*)(std::byte* storage, Chunk);

/// The node behind `launch_for`, with one handle, and not yet submitted. `target` tells apart
/// loops that have the same `call`, as `target_of` does.
Node& make_loop_node(Context& context, const LoopOptions& options, Site site, const NodeList& after,
                     std::size_t count, Body body, CallChunk call, std::uintptr_t target);

}  // namespace takt::detail
