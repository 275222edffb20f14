#include "runtime/watchers.hpp"

#include <string>

#include "runtime/errors.hpp"
#include "runtime/runtime.hpp"

namespace takt::detail {
namespace {

void require_probes(const char* feature) {
  if (!has_probes) raise(std::string{feature} + " needs takt to be built with TAKT_PROBES=ON");
}

}  // namespace

Watchers::Watchers(Runtime& runtime) : runtime_(&runtime) {
  const Config& config = runtime.config();
  if (config.observer != nullptr) require_probes("Config::observer");
  if (config.shuffle_seed) require_probes("Config::shuffle_seed");
  interests_ = interests_.with(Interest::observing, config.observer != nullptr)
                   .with(Interest::shuffling, config.shuffle_seed.has_value());
}

void Watchers::brief(Context& context) noexcept {
  const std::lock_guard lock{mutex_};
  context.set_interests(interests_);
  runtime_->contexts().set_probed(interests_.in_submitting().any());
}

void Watchers::set_timing(bool on) {
  if (on) require_probes("timing");
  const std::lock_guard lock{mutex_};
  set(Interest::timing, on);
}

bool Watchers::is_timing() noexcept {
  const std::lock_guard lock{mutex_};
  return interests_.has(Interest::timing);
}

void Watchers::add(Listener& listener, std::size_t capacity) {
  require_probes("recording");
  const std::lock_guard lock{mutex_};
  listeners_.add(listener);
  begin_recording(capacity);
}

void Watchers::remove(Listener& listener) noexcept {
  const std::lock_guard lock{mutex_};
  listeners_.remove(listener);
  end_recording_if_unwanted();
}

void Watchers::set_recording(bool on, std::size_t capacity) {
  if (on) require_probes("recording");
  const std::lock_guard lock{mutex_};
  records_by_itself_ = on;
  on ? begin_recording(capacity) : end_recording_if_unwanted();
}

bool Watchers::is_recording() noexcept {
  const std::lock_guard lock{mutex_};
  return interests_.has(Interest::recording);
}

std::optional<Ticks> Watchers::recorded_since() noexcept {
  const std::lock_guard lock{mutex_};
  return recorded_since_;
}

void Watchers::begin_recording(std::size_t capacity) noexcept {
  if (interests_.has(Interest::recording)) return;
  capacity_.store(capacity, seq_cst);
  recorded_since_ = ticks();
  set(Interest::recording, true);
}

void Watchers::end_recording_if_unwanted() noexcept {
  set(Interest::recording, records_by_itself_ || listeners_.newest() != nullptr);
}

void Watchers::note_late_frame() noexcept {
  const std::lock_guard lock{mutex_};
  for (Listener* at = listeners_.newest(); at != nullptr; at = LinkedList<Listener>::older(*at)) {
    at->frame_was_late();
  }
}

void Watchers::set(Interest interest, bool on) noexcept {
  interests_ = interests_.with(interest, on);
  runtime_->contexts().for_each([this](Context& context) { context.set_interests(interests_); });
  runtime_->contexts().set_probed(interests_.in_submitting().any());
}

}  // namespace takt::detail
