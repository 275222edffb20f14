#include "takt/frame.hpp"

#include <chrono>

#include "core/frames.hpp"
#include "core/neighbours.hpp"
#include "core/probe.hpp"
#include "core/runtime.hpp"
#include "exec/trimmer.hpp"
#include "takt/scheduler.hpp"

namespace takt {
namespace detail {
namespace {

// A program that a frame has kept from its CPU goes to whichever CPU falls idle first, and is in
// the way there in the next frame. Beside a worker it costs that frame some help, but beside a
// named thread a whole time slice. So the frame's thread, which may be about to sleep, goes last.
void let_workers_sleep_first(Runtime& runtime, os::Deadline frame_end) noexcept {
  // Longer costs every frame, and shorter loses the race more often.
  constexpr std::chrono::microseconds time_to_fall_asleep{15};
  if (runtime.is_isolated_frame_open() || runtime.workers().idle().target() == 0) return;
  while (os::Clock::now() - frame_end < time_to_fall_asleep) cpu_relax();
}

}  // namespace
}  // namespace detail

Frame::Frame(Scheduler& scheduler, FrameOptions options) {
  detail::Runtime& runtime = detail::Access::impl(scheduler);
  detail::Context& context = runtime.context();
  const detail::os::Deadline now = detail::os::Clock::now();
  impl_ = &detail::make_pooled<detail::OpenFrame>(
      context.heap,
      detail::OpenFrame{&runtime, options.name, now, now + options.budget.nanoseconds(),

                        context.identity.named.load(detail::seq_cst) != nullptr});
  detail::note_location(context, now);
  runtime.frames().open(*impl_);
  runtime.wake_for_frame();
  if (context.trace.flags().any()) detail::probe_frame(context, *impl_, detail::Mark::frame_began);
}

Frame::~Frame() {
  detail::Runtime& runtime = *impl_->runtime;
  const detail::os::Deadline now = detail::os::Clock::now();
  const bool was_isolated = runtime.is_isolated_frame_open() && !runtime.is_realtime();
  runtime.frames().close(*impl_, now);
  detail::Context* const context = runtime.contexts().find();
  if (context != nullptr && context->trace.flags().any()) {
    using enum detail::Mark;
    detail::probe_frame(*context, *impl_, now > impl_->deadline ? frame_ended_late : frame_ended);
  }
  detail::free_pooled(runtime.contexts().heap_if_any(), *impl_);
  if (context != nullptr) runtime.services().trimmer->trim_if_overdue(*context);
  if (was_isolated) detail::let_workers_sleep_first(runtime, now);
}

}  // namespace takt
