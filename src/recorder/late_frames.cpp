#include "recorder/late_frames.hpp"

#include <system_error>
#include <utility>

#include "base/errors.hpp"

namespace takt::detail {

LateFrames::LateFrames(std::function<void()> act, Duration pause)
    : act_(std::move(act)), pause_(pause) {
  if (const std::error_code error = thread_.start(0, [this] { serve(); })) {
    raise("cannot start the recorder's thread: " + error.message());
  }
}

LateFrames::~LateFrames() {
  {
    const std::lock_guard lock{mutex_};
    is_ending_ = true;
  }
  changed_.notify_one();
  thread_.join();
}

void LateFrames::note_one() noexcept {
  const os::Deadline now = os::Clock::now();
  const std::lock_guard lock{mutex_};
  if (now < paused_until_) return;
  paused_until_ = now + pause_.nanoseconds();
  is_due_ = true;
  changed_.notify_one();
}

void LateFrames::serve() noexcept {
  os::set_thread_name("takt-recorder");
  for (std::unique_lock lock{mutex_};; lock.lock()) {
    changed_.wait(lock, [this] { return is_due_ || is_ending_; });
    if (!std::exchange(is_due_, false)) return;
    lock.unlock();
    act_();
  }
}

}  // namespace takt::detail
