#include "core/trace_control.hpp"

#include <string>

#include "base/errors.hpp"

namespace takt::detail {
namespace {

void require_probes(const char* feature) {
  if (!has_probes) raise(std::string{feature} + " needs takt to be built with TAKT_PROBES=ON");
}

}  // namespace

TraceControl::TraceControl(const Config& config, ContextTable& contexts) : contexts_(&contexts) {
  if (config.observer != nullptr) require_probes("Config::observer");
  if (config.shuffle_seed) require_probes("Config::shuffle_seed");
  trace_flags_ = trace_flags_.with(TraceFlag::observing, config.observer != nullptr)
                     .with(TraceFlag::shuffling, config.shuffle_seed.has_value());
}

void TraceControl::copy_flags_to(Context& context) noexcept {
  const std::lock_guard lock{mutex_};
  context.trace.set_flags(trace_flags_);
  contexts_->set_probed(trace_flags_.in_submitting().any());
}

void TraceControl::set_timing(bool on) {
  if (on) require_probes("timing");
  const std::lock_guard lock{mutex_};
  set(TraceFlag::timing, on);
}

bool TraceControl::is_timing() noexcept {
  const std::lock_guard lock{mutex_};
  return trace_flags_.has(TraceFlag::timing);
}

void TraceControl::add(RecordingListener& listener, std::size_t capacity) {
  require_probes("recording");
  const std::lock_guard lock{mutex_};
  listeners_.add(listener);
  begin_recording(capacity);
}

void TraceControl::remove(RecordingListener& listener) noexcept {
  const std::lock_guard lock{mutex_};
  listeners_.remove(listener);
  end_recording_if_unwanted();
}

void TraceControl::set_recording(bool on, std::size_t capacity) {
  if (on) require_probes("recording");
  const std::lock_guard lock{mutex_};
  records_by_itself_ = on;
  on ? begin_recording(capacity) : end_recording_if_unwanted();
}

bool TraceControl::is_recording() noexcept {
  const std::lock_guard lock{mutex_};
  return trace_flags_.has(TraceFlag::recording);
}

std::optional<Ticks> TraceControl::recorded_since() noexcept {
  const std::lock_guard lock{mutex_};
  return recorded_since_;
}

void TraceControl::begin_recording(std::size_t capacity) noexcept {
  if (trace_flags_.has(TraceFlag::recording)) return;
  capacity_.store(capacity, seq_cst);
  recorded_since_ = ticks();
  set(TraceFlag::recording, true);
}

void TraceControl::end_recording_if_unwanted() noexcept {
  set(TraceFlag::recording, records_by_itself_ || listeners_.newest() != nullptr);
}

void TraceControl::note_late_frame() noexcept {
  const std::lock_guard lock{mutex_};
  for (RecordingListener* at = listeners_.newest(); at != nullptr;
       at = LinkedList<RecordingListener>::older(*at)) {
    at->frame_was_late();
  }
}

void TraceControl::set(TraceFlag flag, bool on) noexcept {
  trace_flags_ = trace_flags_.with(flag, on);
  contexts_->for_each([this](Context& context) { context.trace.set_flags(trace_flags_); });
  contexts_->set_probed(trace_flags_.in_submitting().any());
}

}  // namespace takt::detail
