#include "runtime/frames.hpp"

#include <algorithm>
#include <mutex>

#include "runtime/probe.hpp"
#include "runtime/runtime.hpp"
#include "takt/scheduler.hpp"

namespace takt {
namespace detail {

void Frames::open(OpenFrame& frame) noexcept {
  const std::lock_guard lock{lock_};
  open_.add(frame);
  update();
}

void Frames::close(OpenFrame& frame, os::Deadline now) noexcept {
  const std::lock_guard lock{lock_};
  open_.remove(frame);
  update();
  history_.latest[history_.count++ % history_.latest.size()] = {frame.name, now - frame.began};
  if (now > frame.deadline) ++history_.late;
}

void Frames::update() noexcept {
  os::Deadline latest{};
  std::uint64_t cpus = 0;
  bool unnamed = false;
  for (OpenFrame* at = open_.newest(); at != nullptr; at = LinkedList<OpenFrame>::older(*at)) {
    latest = std::max(latest, at->deadline);
    cpus |= bit_of(at->cpu);
    unnamed |= !at->is_on_named_thread;
  }
  unnamed_.store(unnamed, relaxed);
  cpus_.store(cpus, seq_cst);
  ready_until_.store(latest, seq_cst);
}

void Frames::read(History& history) noexcept {
  const std::lock_guard lock{lock_};
  history = history_;
}

}  // namespace detail

Frame::Frame(Scheduler& scheduler, FrameOptions options) {
  detail::Runtime& runtime = detail::Access::impl(scheduler);
  detail::Context& context = runtime.context();
  const detail::os::Deadline now = detail::os::Clock::now();
  impl_ = &detail::make_pooled<detail::OpenFrame>(
      context.heap, detail::OpenFrame{{},
                                      &runtime,
                                      options.name,
                                      now,
                                      now + options.budget.nanoseconds(),
                                      detail::os::current_cpu(),
                                      context.host.load(detail::seq_cst) != nullptr});
  runtime.frames().open(*impl_);
  runtime.workers().wake_for_frame();
  if (context.interests().any()) detail::probe_frame(context, *impl_, detail::Mark::frame_began);
}

Frame::~Frame() {
  detail::Runtime& runtime = *impl_->runtime;
  const detail::os::Deadline now = detail::os::Clock::now();
  runtime.frames().close(*impl_, now);
  if (detail::Context* const context = runtime.contexts().find();
      context != nullptr && context->interests().any()) {
    using enum detail::Mark;
    detail::probe_frame(*context, *impl_, now > impl_->deadline ? frame_ended_late : frame_ended);
  }
  detail::free_pooled(runtime.contexts().heap_if_any(), *impl_);
}

}  // namespace takt
