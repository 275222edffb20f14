#include "takt/frame.hpp"

#include "c/arguments.hpp"
#include "c/call.hpp"
#include "c/handles.hpp"
#include "c/pooled.hpp"
#include "takt/takt.h"

namespace c = takt::c;

takt_result takt_frame_begin(takt_scheduler* scheduler, const char* name, int64_t budget_ns,
                             takt_frame** frame) {
  c::Call call{__func__};
  call.require(scheduler, "scheduler");
  call.require(frame, "frame");
  call.check(budget_ns >= 0, "budget_ns", "is negative");
  takt::FrameOptions options{.name = name};
  if (budget_ns != 0) options.budget = c::duration_of(budget_ns);
  return call.make(frame, [&] {
    return reinterpret_cast<takt_frame*>(
        c::create_pooled<takt::Frame>(*c::scheduler_at(scheduler), options));
  });
}

void takt_frame_end(takt_frame* frame) { c::destroy_pooled(reinterpret_cast<takt::Frame*>(frame)); }
