#pragma once

#include "takt/detail/push_macros.hpp"

/// @file
/// Includes the whole core.

#include "takt/after.hpp"
#include "takt/blocking_scope.hpp"
#include "takt/chunk.hpp"
#include "takt/config.hpp"
#include "takt/console.hpp"
#include "takt/coroutine.hpp"
#include "takt/delay.hpp"
#include "takt/error.hpp"
#include "takt/event.hpp"
#include "takt/executor.hpp"
#include "takt/frame.hpp"
#include "takt/graph.hpp"
#include "takt/join.hpp"
#include "takt/named_thread.hpp"
#include "takt/observer.hpp"
#include "takt/options.hpp"
#include "takt/parallel_for.hpp"
#include "takt/parallel_reduce.hpp"
#include "takt/parallel_scan.hpp"
#include "takt/parallel_sort.hpp"
#include "takt/pipe.hpp"
#include "takt/recorder.hpp"
#include "takt/scheduler.hpp"
#include "takt/stats.hpp"
#include "takt/task.hpp"
#include "takt/task_group.hpp"
#include "takt/this_task.hpp"
#include "takt/thread_info.hpp"
#include "takt/uses.hpp"
#include "takt/when.hpp"

#include "takt/detail/pop_macros.hpp"
