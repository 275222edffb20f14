#include "runtime/frames.hpp"

#include <algorithm>
#include <mutex>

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
  ++stats_.count;
  if (now > frame.deadline) ++stats_.late;
}

void Frames::update() noexcept {
  os::Deadline latest{};
  std::uint64_t cpus = 0;
  for (OpenFrame* at = open_.newest(); at != nullptr; at = LinkedList<OpenFrame>::older(*at)) {
    latest = std::max(latest, at->deadline);
    cpus |= bit_of(at->cpu);
  }
  cpus_.store(cpus, seq_cst);
  ready_until_.store(latest, seq_cst);
}

FrameStats Frames::stats() noexcept {
  const std::lock_guard lock{lock_};
  return stats_;
}

}  // namespace detail

Frame::Frame(Scheduler& scheduler, FrameOptions options) {
  detail::Runtime& runtime = detail::Access::impl(scheduler);
  const detail::os::Deadline now = detail::os::Clock::now();
  impl_ = &detail::make_pooled<detail::OpenFrame>(
      runtime.context().heap, detail::OpenFrame{{},
                                                &runtime,
                                                options.name,
                                                now,
                                                now + options.budget.nanoseconds(),
                                                detail::os::current_cpu()});
  runtime.frames().open(*impl_);
  runtime.workers().wake_for_frame();
}

Frame::~Frame() {
  detail::Runtime& runtime = *impl_->runtime;
  runtime.frames().close(*impl_, detail::os::Clock::now());
  detail::free_pooled(runtime.contexts().heap_if_any(), *impl_);
}

}  // namespace takt
