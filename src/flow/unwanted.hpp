#pragma once

#include "task/node.hpp"
#include "task/unwanted_handles.hpp"

namespace takt::detail {

/// Cancels `task`, of any scheduler, if it has no dependant but cancelled coroutines and no handle
/// but their `unwanted` ones. Of a combination, it cancels the tasks that nothing else wants.
///
/// A task that is behind prerequisites will not run, but ends only after those that have a body.
/// The caller has a reference. Without memory, a task is left alone.
void cancel_if_unwanted(Node& task, UnwantedHandles& unwanted) noexcept;

}  // namespace takt::detail
