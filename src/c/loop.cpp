// All loops from C have a body of one type. `adapt` adds the address of the C function, so that
// each has its own predicted cost.

#include <utility>

#include "c/arguments.hpp"
#include "c/call.hpp"
#include "c/handles.hpp"
#include "takt/parallel_for.hpp"
#include "takt/takt.h"

namespace c = takt::c;

takt_result takt_parallel_for(takt_scheduler* scheduler, const takt_loop_options* options,
                              size_t count, takt_chunk_fn body, void* data) {
  c::Call call{__func__};
  call.require(scheduler, "scheduler");
  c::NewLoop given = c::read_loop(call, options, body, data);
  return call.run([&] {
    takt::parallel_for_chunks(*c::scheduler_at(scheduler), given.options, count,
                              takt::detail::adapt(body, std::move(given.body)));
  });
}

takt_result takt_launch_for(takt_scheduler* scheduler, const takt_loop_options* options,
                            takt_task* const* after, size_t after_count, size_t count,
                            takt_chunk_fn body, void* data, takt_task** task) {
  c::Call call{__func__};
  call.require(scheduler, "scheduler");
  c::NewLoop given = c::read_loop(call, options, body, data);
  const c::After prerequisites{call.array(after, after_count, "after")};
  return call.make(task, [&] {
    return c::hand_over(
        takt::launch_for(*c::scheduler_at(scheduler), given.options, prerequisites, count,
                         takt::detail::adapt(body, std::move(given.body)), c::unknown_site),
        task != nullptr);
  });
}
