#pragma once

/// @file
/// Includes the whole core.

#include "takt/after.hpp"
#include "takt/blocking_scope.hpp"
#include "takt/chunk.hpp"
#include "takt/config.hpp"
#include "takt/console.hpp"
#include "takt/error.hpp"
#include "takt/event.hpp"
#include "takt/executor.hpp"
#include "takt/join.hpp"
#include "takt/named_thread.hpp"
#include "takt/options.hpp"
#include "takt/parallel_for.hpp"
#include "takt/parallel_reduce.hpp"
#include "takt/scheduler.hpp"
#include "takt/task.hpp"
#include "takt/task_group.hpp"
#include "takt/this_task.hpp"
#include "takt/thread_info.hpp"
#include "takt/when.hpp"
